/* SPDX-License-Identifier: GPL-2.0-only */
/* The tasks of a recording, and what they had mapped, at any time. */
#ifndef PROFILE_TASKS_H
#define PROFILE_TASKS_H

#include "perf/perf.h"

/* The shell that --repeat starts calls itself so. Each of its children is a run. */
#define REPEATER "vmlinux-repeat"

struct run_span {
	u64 start;
	u64 end; /* 0 if it was cut off */
	s32 pid;
};

/* Two containers, or two builds, can have different files at one path. */
struct recorded_file {
	struct {
		const char *identity;
	} key;
	const char *path;
	u64 inode; /* or 0 */
	struct build_id build_id; /* if the recording has it */
	struct user_file *user; /* left to user_file.c */
};

struct user_mapping {
	u64 time;
	u64 start, size, offset;
	struct recorded_file *file;
};

/* A process's mappings from one exec on, in the order of time. */
struct address_space {
	VEC(struct user_mapping) mappings;
	const struct address_space
		*parent; /* whose mappings it was forked with */
	u64 forked;
};

#define RECENT_MAPPINGS 509

/* What a page was in, while its address space had so many mappings. */
struct recent_mapping {
	const struct address_space *space;
	size_t count;
	u64 page;
	const struct user_mapping *mapping;
};

struct tasks {
	struct item_table by_id;
	struct item_table files;
	struct item_table texts;
	VEC(struct address_space *) spaces;
	VEC(struct run_span) runs;
	s32 repeater;
	struct recent_mapping recent[RECENT_MAPPINGS];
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

/* Both make it if it is new. The second has what perf's header says of a path. */
struct recorded_file *recorded_file(struct tasks *tasks, const char *identity,
				    const char *path);
struct recorded_file *recorded_path(struct tasks *tasks, const char *path);
/* The path of the jitdump that a process has mapped, or NULL. */
const char *jit_dump_of(struct tasks *tasks, s32 pid);

/* As perf numbers them. DWARF has the same numbers for the last two. */
struct user_registers {
	u8 pc, link, sp, fp; /* @link is 0 where there is none */
};

#endif
