/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Catches the code of processes while they live, for a recording that is being made. It
 * looks again and again at each process that has run: it holds on to the mapped files, and
 * keeps each form of the executable pages that no file has. Times are CLOCK_MONOTONIC.
 */
#ifndef PROCESS_CATCHER_H
#define PROCESS_CATCHER_H

#include "process/image_symbols.h"
#include "util/table.h"

#define CAUGHT_PAGES_LIMIT_MIB 512

/* One reading of all those pages of a process. */
struct sweep {
	u64 begin, end;
};

/* A file had that size by @seen, and was smaller at @not_before. */
struct growth {
	u64 size;
	u64 not_before, seen;
};

/* A file in which a JIT announces its functions. */
struct jit_log {
	int fd; /* -1: none so far */
	VEC(struct growth) growths;
	u64 looked;
	u64 last_word; /* to notice that it was written anew */
};

/* From one exec to the next. */
struct caught_process {
	pid_t pid;
	u64 born,
		gone; /* no later than the first, and no earlier than the second */
	VEC(struct sweep) sweeps;
	struct item_table pages;
	struct jit_log map, dump;
	char *tracer; /* as process_tracer() gave it when a file's page changed; or NULL */

	struct process process; /* closed once it is gone, but for its IDs */
	int tmp; /* its /tmp, where a map may appear as it ends; or -1 */
};

struct caught_file {
	struct {
		u64 device, inode;
	} key;
	char *path; /* as its process saw it */
	int fd; /* -1 if it was out of reach */
	bool is_elf;
};

/* Set the first two, and leave the rest zero. */
struct catcher {
	bool wants_all; /* or else only new processes, and those of @wanted */
	VEC(u64) wanted;

	VEC(struct caught_process *) processes;
	struct item_table files;
	struct item_table watched; /* by PID */
	pid_t recorder; /* is passed over */
	u64 round, last_round;
	u64 cost; /* in CPU time, that no pause has paid for yet */
	u64 clock_offset; /* of our time namespace */
	u64 kept_bytes;
};

/* Call before the command starts. */
void catcher_start(struct catcher *catcher);
/* Looks once. Returns how long to pause, so that looking costs the machine little. */
u64 catcher_look(struct catcher *catcher);
void catcher_stop(struct catcher *catcher);
void catcher_free(struct catcher *catcher);

static inline u64 catcher_now(const struct catcher *catcher)
{
	return clock_now() - catcher->clock_offset;
}

/* page_history.c */

/* Reads the pages of @mapping that are in memory, or with @only_private those that were written. */
bool sweep_mapping(struct caught_process *process,
		   const struct mapping *mapping, bool only_private,
		   u64 *kept_bytes);
/* Call once all mappings are swept. */
void end_sweep(struct caught_process *process, struct sweep sweep);
void free_pages(struct caught_process *process);

/* What a range held in each of the sweeps from @first to @last. */
struct code_form {
	size_t first, last;
	u8 *bytes; /* NULL: part of it was not there, or past the limit */
};

typedef VEC(struct code_form) form_list;

/* @file has the bytes for pages that were never written, or is NULL. */
form_list forms_of(struct caught_process *process, struct vp_range range,
		   const u8 *file);
void forms_free(form_list *forms);

#endif
