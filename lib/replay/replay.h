/* SPDX-License-Identifier: GPL-2.0-only */
/* The parts of the replay that all architectures share. */
#ifndef REPLAY_REPLAY_H
#define REPLAY_REPLAY_H

#include "replay/check.h"
#include "replay/lists.h"

/* arches.c: The architectures that can be replayed. */

/* By ELF's number for it; NULL if it is not known. */
const struct arch *arch_for_machine(u16 machine);

/*
 * Replays the alternatives of a process's copy of the vDSO. @file is the kernel
 * that it came from. With no kernel state to ask, the sites of each CPU feature
 * must agree among themselves.
 */
int replay_mapped_vdso(const struct kernel_file *file, const char *release,
		       struct verdict *verdict, struct object *vdso);

/* headers.c: The kernel's installed headers, which name what its image only numbers. */

/* Visits each line of the header at @path, in lower case. Without it, does nothing. */
void visit_header(const char *release, const char *path,
		  void (*visit)(void *context, const char *line),
		  void *context);

/* jump_table.c: Jump labels, apart from the instructions that each architecture uses. */

/* The size of the site whose first bytes are @code; 0 if it is none. */
typedef u32 jump_site_size(const u8 *code);

/* Adds a hook for each entry. Its flags are 1 if it jumps while its key is off. */
int add_jump_labels(struct check *check, struct object *object,
		    jump_site_size *size_of, site_judge *judge);

/* Writes @jump or @nop, whichever the key calls for. */
void choose_jump_label(struct check *check, struct object *object,
		       const struct dynamic_site *dynamic, struct site *site,
		       const void *jump, const void *nop);

/* key_names.c: Static keys by the names that people know, where a symbol and an offset say little. */

/* It lives as long as the verdict. */
const char *key_name(struct check *check, u64 key);

/* runtime_const.c: Variables that the kernel writes into instructions once, at boot. */

#define RUNTIME_CONST_MAX_SITE 16

/* How an architecture's instructions hold one kind of value. */
struct runtime_const_kind {
	const char *name; /* NULL ends a list */
	u32 variable_size;
	u32 site_size;
	u64 (*get)(const u8 *site, u32 size);
	void (*put)(u8 *site, u64 value, u32 size);
};

int replay_runtime_consts(struct check *check, struct object *object,
			  const struct runtime_const_kind *kinds);

/* tracing.c: What ftrace's sites have in common on all architectures. */

#define DUPLICATES_DETAIL "as many functions of this name on as tracefs lists"

enum tracing {
	TRACING_UNKNOWN,
	TRACING_OFF,
	TRACING_ON,
	TRACING_CONTRADICTS,
};

/* The sites' addresses. In a module they are the section called @section. */
int find_ftrace_sites(const struct object *object, const char *section,
		      struct table *table);

/* What the kernel says of @site. Sets *@traced for TRACING_ON. */
enum tracing tracing_at(struct check *check, u64 site,
			const struct entry_reader *reader,
			const struct traced_site **traced);
/* Whose hook it is: a tracer's, a probe's, a live patch's or a BPF program's. */
struct cause tracing_cause(struct check *check,
			   const struct traced_site *traced);
/* What the common callers should call, if @live is what they do. Sets the cause. */
u64 common_callback(struct check *check, u64 live, struct site *site);
/* For kernels that have ftrace_graph_call; @looks_on is what that says. Sets the cause. */
bool graph_tracer_is_on(struct check *check, bool looks_on, struct site *site);

/* unprobed.c: The code under the probes, which is what their slots hold copies of. */

/* Copies up to @size replayed bytes from @address, and returns how many there were. */
size_t copy_unprobed(const struct check *check, u64 address, u8 *code,
		     size_t size);

#endif
