/* SPDX-License-Identifier: GPL-2.0-only */
/* Records with the real perf, and saves the code with the recording. */
#ifndef PROFILE_RECORD_H
#define PROFILE_RECORD_H

#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>

#include "check/verify.h"
#include "util/memory.h"

struct record_request {
	const char *path;
	VEC(const char *) perf_options;
	char *const *command; /* ends with NULL; may be empty */
	bool wants_stacks;
	bool needs_stdout; /* the command's goes to standard error */
};

/* Whatever happens, what perf has recorded stays at the path. */
int record_profile(const struct record_request *request,
		   const struct verify_options *files);

/* perf.c: Runs the real perf, which alone knows every form of its recordings. */

/* Starts @argv, whose first word is "perf". @actions may be NULL. */
int spawn_perf(pid_t *pid, const char *const *argv,
	       const posix_spawn_file_actions_t *actions);
/* Its status as a shell gives it. */
int await_perf(pid_t pid);

typedef int perf_reader(FILE *output, void *context);

/*
 * Has @read read what @argv prints. If perf fails, the error is what perf said. Errors
 * do not name the recording.
 */
int read_perf(const char *const *argv, perf_reader *read, void *context);

/*
 * rotation.c
 *
 * perf makes the last recording PATH.old, and deletes the one before, as soon as it
 * starts. We let it record elsewhere, and do the same only once there is a new one.
 */

struct rotation {
	char *path;
	char *old;
	char *folder; /* our own, beside those */
	char *new; /* in it, for perf */
};

/* Fails if PATH or PATH.old is something other than a recording. End @rotation anyway. */
int rotation_begin(struct rotation *rotation, const char *path);
bool rotation_has_samples(const struct rotation *rotation);
int rotation_commit(struct rotation *rotation);
/* Deletes a new recording that nobody has tried to commit. */
void rotation_end(struct rotation *rotation);

#endif
