/* SPDX-License-Identifier: GPL-2.0-only */
/* Saves a kernel as one file; docs/sources.md describes it. */
#ifndef SNAPSHOT_KERNEL_H
#define SNAPSHOT_KERNEL_H

#include "check/verify.h"
#include "snapshot/capture.h"

/* Saved, but the kernel never held still. */
#define SNAPSHOT_UNSETTLED 1

/* Told of each thing that the result lacks. */
typedef void snapshot_warner(const char *format, ...);

/* @files names the kernel and its files. Returns 0, SNAPSHOT_UNSETTLED or -1. */
int save_kernel(const char *path, const struct verify_options *files,
		snapshot_warner *warn);

/* One reading of a kernel, for those who store it in another form too. */
struct attempt {
	struct verification run;
	char *unverified; /* why there is no verdict, or NULL */
	struct capture capture;
};

/*
 * Writes a snapshot to @fd, which errors call @path, and returns as save_kernel()
 * does. @attempt must not move. Free it whatever the result.
 */
int write_best_attempt(struct attempt *attempt, const char *path, int fd,
		       const struct verify_options *files,
		       snapshot_warner *warn);
void attempt_to_writer(const struct attempt *attempt,
		       struct elf_writer *writer);
void attempt_free(struct attempt *attempt);
void warn_of_unrest(const char *path, snapshot_warner *warn);

/* lines.c: Live bytes in the shape of the kernel's own files, which lead to their DWARF. */

int save_with_lines(const char *folder, const struct verify_options *files,
		    snapshot_warner *warn);

/* generated.c: Code that the kernel made itself: BPF programs, trampolines and probe pages. */

/* Only root can read any. */
int capture_generated_code(struct capture *capture);
void warn_of_unread_code(const struct capture *capture, snapshot_warner *warn);

#endif
