/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * perf makes the last recording PATH.old, and deletes the one before, as soon as it
 * starts. We let it record elsewhere, and do the same only once there is a new one.
 */
#ifndef PROFILE_ROTATION_H
#define PROFILE_ROTATION_H

#include <stdbool.h>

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
