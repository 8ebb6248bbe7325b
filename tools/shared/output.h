/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A file of mode 0600 that appears under its name whole, or not at all. It replaces
 * only its own kind, so that no mistyped name loses a dump or a recording.
 */
#ifndef SHARED_OUTPUT_H
#define SHARED_OUTPUT_H

#include <signal.h>

#include "util/util.h"

struct output {
	int fd; /* can be read and written at any offset */
	int stream; /* the pipe or device that gets it in the end, or -1 */
	char *target; /* with links followed */
	char *temporary; /* its name until then, if it has one */
};

/* What --lines writes has this in the padding of its ELF header's identification. */
#define LINES_MARK "live"
#define PPROF_MAKER "vmlinux-profile"

enum output_kind {
	OUTPUT_SNAPSHOT,
	OUTPUT_SVG,
	OUTPUT_PPROF,
	OUTPUT_LINES,
	OUTPUT_METRICS,
	OUTPUT_RECORDING,
	OUTPUT_COUNTS
};

/* Whether nothing is at @path but an empty file, or one of that kind. It needs no memory. */
bool output_may_replace(const char *path, enum output_kind kind);
/* Fails if @path is a regular file that may not be replaced. The error does not name it. */
int output_check(const char *path, enum output_kind kind);
/* "-" is standard output. Errors do not name the file. Close @output whatever the results. */
int output_open(struct output *output, const char *path, enum output_kind kind);
/* Fails if it would replace @input, which may be NULL, or "-" for standard input. */
int output_spare(const struct output *output, const char *input);
/* For a file that tells no addresses: gives it the mode that the umask allows. */
int output_share(const struct output *output);
int output_commit(struct output *output);
void output_close(struct output *output);

/* Puts off the signals that would end us; returns the mask to restore. */
sigset_t hold_signals(void);
void release_signals(const sigset_t *mask);

#endif
