/* SPDX-License-Identifier: GPL-2.0-only */
/* Readers of the kernel's lists, in its memory or as it prints them. */
#ifndef STATE_WALKERS_H
#define STATE_WALKERS_H

#include "common/portable.h"
#include "image/symbols.h"
#include "state/records.h"
#include "state/state.h"
#include "state/walk.h"
#include "util/memory.h"

/* generated_code.c: Code that the kernel made as it ran: BPF programs, trampolines and probe pages. */

/* As /proc/kallsyms has it in brackets. */
extern const char *const generated_owners[NR_GENERATED_KINDS];

/* Records from the lines of /proc/kallsyms, which give no sizes. Cuts @text up. */
struct blob parse_generated_code(char *text);
/* Adds the sizes of BPF code to such records, where the kernel's own list agrees. */
void measure_bpf_code(const struct facts *facts, struct blob *records);

/* identity.c: Which machine and which boot a kernel is, and how its modules have tainted it. */

/* Each returns a string to free(), or NULL if the source does not tell. */
char *read_host_name(struct state *state);
char *read_boot_id(struct state *state);
/* Letters, as in /proc/modules; empty for a module that taints nothing. */
char *read_module_taint(struct state *state, const char *module);
char *read_kernel_taint(struct state *state);
/* Empty if no module has been unloaded. */
char *read_last_unloaded(struct state *state);
/* Also when an oops has started a crash kernel. */
bool has_panicked(struct state *state);

/* log.c: The kernel's log, from printk's ring of Linux 5.10 and later. */

/* Lines as dmesg prints them, to free(); or NULL with an error. */
char *read_kernel_log(const struct facts *facts);

/* kallsyms_text.c: The lines of /proc/kallsyms. */

struct kallsyms_line {
	u64 address; /* 0 for a reader who may not see it */
	char type;
	const char *name;
	const char *owner; /* a module, "bpf" and the like; NULL for the kernel */
};

/*
 * Cuts the next symbol off *@text, and points @line into it. Returns false at the
 * end. Mapping symbols and lines of another form are passed over.
 */
bool next_kallsyms_line(char **text, struct kallsyms_line *line);

/* probes.c: The kprobes in kprobe_table. */

struct kprobe_entry {
	struct probe probe;
	u64 kprobe; /* its own struct kprobe */
};

typedef VEC(struct kprobe_entry) kprobe_list;

kprobe_list all_kprobes(struct walk *walk);

/* tracers.c: ftrace's users, each a struct ftrace_ops. */

struct hash_entry {
	u64 address;
	u64 direct;
};

typedef VEC(struct hash_entry) site_set; /* by address */

node_list registered_tracers(struct walk *walk);
u64 tracer_callback(struct walk *walk, u64 ops);
bool is_fprobe_callback(const struct walk *walk, u64 callback);
/* The sites that it calls for. If *@on_all, those that it leaves out instead. */
node_list tracer_sites(struct walk *walk, u64 ops, bool *on_all);
/* The sites that have a direct call, each with its trampoline. */
site_set direct_calls(struct walk *walk);
const struct hash_entry *find_entry(const site_set *set, u64 address);

/* uprobes.c: Every uprobe, whoever set it. The kernel knows it by its inode, and by no path. */

struct uprobe_record {
	u64 offset;
	u64 inode;
	u64 file_size;
	u32 major;
	u32 minor;
};

/* The records are by offset. */
walker walk_uprobes;

/* printed_lists.c: Parses the lists of state_lists.h. Each parser cuts its text up, and points into it. */

/* A place as the kernel prints it. Names repeat, so this may mean several. */
struct printed_place {
	const char *name; /* NULL: just @offset, which is then an address, or 0 */
	const char *module; /* NULL: the kernel, or generated code */
	u64 offset;
};

struct printed_site {
	const char *name; /* of the function */
	const char *module;
	u32 users;
	bool saves_registers;
	bool by_jump;
	struct printed_place trampoline, direct, ops, callback;
};

struct printed_probe {
	u64 address; /* 0 under kptr_restrict=2 */
	struct printed_place place;
	u64 flags; /* PROBE_* */
};

struct printed_patch {
	const char *patch;
	const char *object;
	const char *function;
	unsigned long
		position; /* among its duplicate symbols, from 1; 0 if it has none */
};

typedef VEC(struct printed_site) printed_sites;
typedef VEC(struct printed_probe) printed_probes;
typedef VEC(struct printed_patch) printed_patches;

/* Lines that they do not understand are left out. */
printed_sites parse_enabled_functions(char *text);
printed_probes parse_kprobes(char *text);
printed_patches parse_livepatches(char *text);

static inline bool is_printed(const struct printed_place *place)
{
	return place->name || place->offset;
}

#endif
