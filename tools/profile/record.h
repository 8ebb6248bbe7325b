/* SPDX-License-Identifier: GPL-2.0-only */
/* Records with the real perf, and saves the code with the recording. */
#ifndef PROFILE_RECORD_H
#define PROFILE_RECORD_H

#include "perf/perf.h"
#include "snapshot/kernel.h"

struct record_request {
	const char *path;
	VEC(const char *) perf_options;
	char *const *command; /* ends with NULL; may be empty */
	long repeat; /* 0: the command is perf's own child */
	bool wants_stacks;
	bool needs_stdout; /* the command's goes to standard error */
};

/* Whatever happens, what perf has recorded stays at the path. */
int record_profile(const struct record_request *request,
		   const struct verify_options *files);

struct catcher;

/* Runs perf, and catches user code until it ends. Leaves its status as a shell gives it. */
int run_recorder(const char *const *argv, bool needs_stdout,
		 struct catcher *catcher, int *status);

/* save.c */

struct profile_request {
	/* A folder with no recording gets the code alone. "NEW/" is created. */
	const char *path;
	const char *shown_as; /* in messages; NULL for @path */
	const char *snapshot; /* a file for one of the same moment, or NULL */
	const struct verify_options *files;
	const struct capture *before; /* as the recording began, or NULL */
	const struct catcher *catcher; /* or NULL */
};

/* Returns as save_kernel() does. */
int save_with_profile(const struct profile_request *request,
		      snapshot_warner *warn);

/* user_gather.c: Looks up the user code of each sample and frame, to be saved with a recording. */

/* Returns the note, which @folder may hold already. A recording that cannot be read has none. */
struct blob gather_user_code(const char *data, const char *folder,
			     const struct live *live,
			     const struct catcher *catcher);

/* It tells the user code of one recording from that of another. */
static inline u32 seed_of(const struct perf_file *file)
{
	return file->files.items->size;
}

/* preflight.c */

#define WHOLE_CPUS "-a -[gqz]a* -a[gqz]* --all-cpus -C* --cpu*"

/* The first of perf's options that matches, or NULL. */
const char *find_option(const struct record_request *request,
			const char *globs);
/* Refuses what could only fail once the command has run. */
int check_request(const struct record_request *request);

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

void remove_tree(const char *path);

#endif
