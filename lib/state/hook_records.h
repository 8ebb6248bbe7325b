/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What has attached itself to the kernel, who holds it, and whose kernel it is.
 * Snapshots store these structures and numbers, so a released one never changes.
 */
#ifndef STATE_HOOK_RECORDS_H
#define STATE_HOOK_RECORDS_H

#include "state/state.h"
#include "state/walk.h"
#include "util/error.h"

/* hook_kinds[] has their names. */
enum hook_kind {
	HOOK_TROUBLE, /* no hook: @text says why the list lacks some */
	HOOK_KPROBE,
	HOOK_KRETPROBE,
	HOOK_KPROBE_MULTI,
	HOOK_KRETPROBE_MULTI,
	HOOK_FPROBE,
	HOOK_FTRACE,
	HOOK_GRAPH,
	HOOK_TRACEPOINT,
	HOOK_RAW_TRACEPOINT,
	HOOK_FENTRY,
	HOOK_FEXIT,
	HOOK_FMOD_RET,
	HOOK_FREPLACE,
	HOOK_LSM,
	HOOK_UPROBE,
	HOOK_URETPROBE,
	HOOK_BREAKPOINT,
	HOOK_PERF_EVENT,
	HOOK_CGROUP,
	HOOK_XDP,
	HOOK_TC,
	HOOK_NETNS,
	HOOK_NETFILTER,
	HOOK_NOTIFIER,
	HOOK_STRUCT_OPS,
	HOOK_ITERATOR,
	HOOK_TAIL_CALL,
	HOOK_LINK,
	/* One for each program. It has its type as target, its tag as @text, and its links' IDs. */
	HOOK_PROGRAM,
	HOOK_COVERAGE, /* no hook: each kind below @handler was looked for */
	NR_HOOK_KINDS,
};

enum {
	HOOK_ON_ALL = 1 << 0, /* its addresses are those that it leaves out */
	HOOK_AT_ENTRY = 1 << 1, /* they are ftrace sites, or just in front */
	HOOK_TARGET_IN_TEXT = 1 << 2, /* which has more room for a path */
};

/* In LIST_HOOKS, each is followed by its @nr_targets addresses. */
struct hook_record {
	u64 handler; /* the function that the kernel calls, if not @program */
	u64 perf_event; /* if perf has opened it: the struct trace_event_call, or a breakpoint's address */
	u32 program; /* a BPF program's ID, or 0 */
	u32 kind;
	u32 flags;
	u32 nr_targets;
	char program_name[16];
	char target_name[128]; /* for a target that no symbol names */
	char text[256]; /* its place in tracefs, if it was set up there */
};

/* A process or a pin that keeps a BPF program or a perf event alive. */
struct holder {
	u64 held; /* a hook's @program, or its @perf_event */
	u32 order; /* pins come first, then processes from the oldest on */
	u32 pid; /* 0 for a pin */
	char name[240]; /* the command's, or the path in its file system */
};

#define BOOT_ID_SIZE 16

/* The one record of LIST_IDENTITY. */
struct identity_record {
	u64 zero;
	u8 boot_id[BOOT_ID_SIZE]; /* zeros until something has asked for it */
	char host[72];
};

struct taint_record {
	u64 taints; /* as in /proc/sys/kernel/tainted */
	char module[64];
};

struct found_hook {
	struct hook_record record;
	node_list targets;
};

typedef VEC(struct found_hook) found_hooks;

/* Copies the addresses. Each hook counts against the walk's bound. */
void add_hook(struct walk *walk, found_hooks *hooks, struct hook_record record,
	      const node_list *targets);
void add_hook_at(struct walk *walk, found_hooks *hooks,
		 struct hook_record record, u64 target);
void found_hooks_free(found_hooks *hooks);

/* Frees @hooks. */
struct blob hooks_to_bytes(found_hooks *hooks);
/* False if the bytes are damaged. Free @hooks either way. */
bool hooks_from_bytes(const struct blob *bytes, found_hooks *hooks);

/* The key to its holders, or 0 if nothing has to hold it. */
static inline u64 held_thing(const struct hook_record *record)
{
	return record->program ?: record->perf_event;
}

/* Of the hooks from number @first on, keeps one of each that are alike. */
void drop_twins(found_hooks *hooks, size_t first);
/* Adds a struct bpf_prog at the place that @format names. Takes 0 for none. */
PRINTF_LIKE(5)
void add_program_at(struct walk *walk, found_hooks *hooks, enum hook_kind kind,
		    u64 program, const char *format, ...);
/* The programs in a struct bpf_prog_array, or in 0. */
node_list programs_in_array(struct walk *walk, u64 array);
/* The name that @value has in the enum of @sibling, in lower case and without @prefix; to free(). */
char *enum_word(const struct walk *walk, const char *sibling,
		const char *prefix, u64 value);
bool is_in_kernel_image(const struct walk *walk, u64 address);

/* Fills in the record from a struct bpf_prog. */
void set_program(struct walk *walk, struct hook_record *record, u64 program);
u32 program_id(struct walk *walk, u64 program);

static inline bool is_symbol(const struct walk *walk, u64 address,
			     const char *name)
{
	return address && address == walk_symbol(walk, name);
}

static inline bool kernel_has_member(const struct walk *walk, const char *path)
{
	return facts_member(walk->facts, path).size;
}

static inline u64 member_address(struct walk *walk, u64 object,
				 const char *path)
{
	return object + walk_member(walk, path).offset;
}

/* The structure whose member @path lies at @address. */
static inline u64 container_at(struct walk *walk, u64 address, const char *path)
{
	return address - walk_member(walk, path).offset;
}

/* Each adds the hooks of one of the kernel's facilities, if the kernel has it. */

typedef void hook_finder(struct walk *walk, found_hooks *hooks);

hook_finder find_kprobes, find_fprobes, find_ftrace_users, find_tracepoints,
	find_trampolines, find_uprobes, find_perf_events, find_cgroup_programs,
	find_network_hooks, find_notifiers, find_bpf_objects;

/* Each struct net. */
node_list network_namespaces(struct walk *walk);

/* The code of each BPF trampoline, by address. */
node_list trampoline_images(struct walk *walk);

/* paths.c: Names files by the kernel's own records. A path that is too long loses its start. */

/* From the top of its file system. Empty if it has no name in memory. */
void read_inode_path(struct walk *walk, u64 inode, char *path, size_t room);
/* Of a struct kernfs_node, such as a cgroup's. */
void read_kernfs_path(struct walk *walk, u64 node, char *path, size_t room);

/* tasks.c: Every process, with its threads. */

typedef void process_visitor(struct walk *walk, u64 leader,
			     const node_list *threads, void *context);

/* Processes come and go all the time. With @may_skip, one that cannot be read is no trouble. */
void visit_processes(struct walk *walk, bool may_skip, process_visitor *visit,
		     void *context);

/* held_hooks.c: Reads LIST_HOOKS and LIST_HOLDERS so that they fit each other. */

/* The holders, or NULL if no hook has any use for them. May renew LIST_HOOKS. */
const struct blob *find_holders(struct state *state);

/* trace_events.c: Who uses a trace event: instances of tracefs, perf, and BPF programs. */

/* Each struct trace_array: the top of tracefs, and its instances. */
node_list trace_instances(struct walk *walk);
/* Says that the hook was set up in the file @name of that instance. */
void set_tracefs_place(struct walk *walk, struct hook_record *record,
		       u64 instance, const char *name);
/* The same for a struct trace_event_file. */
void set_event_place(struct walk *walk, struct hook_record *record, u64 file);
/* From a struct trace_event_call. */
void read_event_name(struct walk *walk, u64 call, char *name, size_t room);

/* Both add a copy of @record for each user. */
void add_perf_users(struct walk *walk, found_hooks *hooks,
		    struct hook_record record, const node_list *targets,
		    u64 call);
/* @probe is a struct trace_probe: an event that was made from a kprobe or an fprobe. */
void add_probe_users(struct walk *walk, found_hooks *hooks,
		     struct hook_record record, const node_list *targets,
		     u64 probe);

#endif
