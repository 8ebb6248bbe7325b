/* SPDX-License-Identifier: GPL-2.0-only */
/* A running process, read through /proc. It is never stopped or written to. */
#ifndef PROCESS_PROCESS_H
#define PROCESS_PROCESS_H

#include <sys/types.h>

#include "image/blob.h"
#include "process/maps.h"

#ifdef __aarch64__
#define NATIVE_MACHINE EM_AARCH64
#else
#define NATIVE_MACHINE EM_X86_64
#endif

struct process {
	pid_t pid;
	pid_t inner_pid; /* in its own PID namespace */
	uid_t uid;
	char *name;
	char *path; /* its folder in /proc, or that of a thread that still runs */
	int folder; /* the same; it never comes to mean another process */
	int memory;
	int pagemap; /* -1 if the kernel has none */
	u64 page_size;
	u64 entry; /* the program's entry point */
	time_t started;
	mapping_list maps;
};

int parse_pid(const char *text, pid_t *pid);

/* Close @process whatever the result. */
int process_open(struct process *process, pid_t pid);
void process_close(struct process *process);

/* Fails if it has ended or run another program since it was opened. */
int process_check_alive(const struct process *process);
int process_read_maps(const struct process *process, mapping_list *maps);
/* "gdb (PID 12)", to free(), if any of its threads is traced; else NULL. */
char *process_tracer(const struct process *process);

/* Returns how many bytes came before the first that could not be read. */
u64 process_read(const struct process *process, u64 address, void *buffer,
		 u64 size);

struct process_piece {
	struct vp_range range;
	struct blob bytes; /* the caller's to free; empty if it cannot be read */
};

/* Reads what lies behind @piece and below @end, as far as it is of one kind. */
bool process_next_piece(const struct process *process, u64 end,
			struct process_piece *piece);

/* Whether the page is the file's own, and no copy that was written to. */
bool page_is_from_file(const struct process *process, u64 address);
/* The next run, behind @run and below @end, of pages that were ever touched. */
bool next_touched_run(const struct process *process, u64 end,
		      struct vp_range *run);

#endif
