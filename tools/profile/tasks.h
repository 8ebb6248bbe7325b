/* SPDX-License-Identifier: GPL-2.0-only */
/* The tasks of a recording, and their code in user space, at any time. */
#ifndef PROFILE_TASKS_H
#define PROFILE_TASKS_H

#include <elfutils/libdw.h>

#include "image/symbols.h"
#include "perf/perf.h"
#include "process/image_symbols.h"

/* tasks.c */

/* The shell that --repeat starts calls itself so. Each of its children is a run. */
#define REPEATER "vmlinux-repeat"

struct run_span {
	u64 start;
	u64 end; /* 0 if it was cut off */
	s32 pid;
};

struct user_mapping {
	u64 time;
	u64 start, size, offset;
	struct user_file *file;
};

/* A process's mappings from one exec on, in the order of time. */
struct address_space {
	VEC(struct user_mapping) mappings;
	const struct address_space
		*parent; /* whose mappings it was forked with */
	u64 forked;
};

struct tasks {
	struct item_table by_id;
	struct item_table files;
	struct item_table texts;
	VEC(struct address_space *) spaces;
	VEC(struct run_span) runs;
	s32 repeater;
};

/* These come in the order of time. */
void task_is_named(struct tasks *tasks, s32 pid, s32 tid, u64 time,
		   const char *comm, bool is_exec);
void task_is_forked(struct tasks *tasks, s32 pid, s32 tid, s32 parent_pid,
		    s32 parent_tid, u64 time);
void task_ends(struct tasks *tasks, s32 tid, u64 time);
void task_maps(struct tasks *tasks, const struct perf_mapping *mapping,
	       u64 time);
void tasks_free(struct tasks *tasks);

/* As perf has it, ":TID" for a task that it knows nothing of. It lives as long as @tasks. */
const char *comm_at(struct tasks *tasks, s32 tid, u64 time);
const struct user_mapping *user_mapping_at(struct tasks *tasks, s32 pid,
					   u64 time, u64 address);
/* Counts from 1; 0 is outside any run. */
u32 run_at(const struct tasks *tasks, u64 time);

/* user_file.c: The names of user code, from the files of this machine. */

struct user_file {
	struct {
		const char *path;
	} key;
	struct build_id build_id; /* if the recording has it */
	bool was_opened;
	int fd;
	Elf *elf; /* NULL if that build is not here */
	Dwarf_CFI *cfi; /* or NULL */
	VEC(Elf64_Phdr) segments;
	struct symbols symbols;
	struct jit_map jit; /* in place of all those, for a JIT's map */
	struct item_table places;
};

/* Where the registers that lead to a caller are; see unwind.c. */
struct frame_rule {
	bool is_known, is_usable;
	bool cfa_from_fp; /* or else from the stack pointer */
	bool return_is_saved, fp_is_saved;
	s64 cfa_offset, return_offset, fp_offset;
};

struct user_place {
	struct {
		u64 offset;
	} key;
	u64 link_address;
	const char *name;
	struct frame_rule rule;
};

struct user_file *user_file_for(struct tasks *tasks, const char *path);
/* Its name is its function's, or else "[FILE]". */
struct user_place *user_place_at(struct tasks *tasks,
				 const struct user_mapping *mapping,
				 u64 address);
void user_file_free(struct user_file *file);

/* unwind.c: The callers in a copy of a user stack, as --call-graph dwarf records it. */

/* As perf numbers them. DWARF has the same numbers for the last two. */
struct user_registers {
	u8 pc, link, sp, fp; /* @link is 0 where there is none */
};

typedef VEC(u64) address_chain;

/* @saved says which registers the sample has. Adds the instruction, and then each caller. */
void unwind_user_stack(struct tasks *tasks, const struct perf_sample *sample,
		       const struct user_registers *numbers, u64 saved,
		       address_chain *chain);

#endif
