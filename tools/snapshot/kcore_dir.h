/* SPDX-License-Identifier: GPL-2.0-only */
/* The three files of perf's kcore_dir: kcore, kallsyms and modules. */
#ifndef SNAPSHOT_KCORE_DIR_H
#define SNAPSHOT_KCORE_DIR_H

#include <sys/stat.h>

#include "snapshot/capture.h"
#include "snapshot/recording.h"

#define KCORE_DIR "kcore_dir"

struct kcore_dir {
	struct capture capture;
	/* Recorded, but not loaded now as they were then. */
	VEC(const struct recorded_module *) departed;
};

/* Creates the folder @name in @parent. Root gives it to @owner's owner. */
int kcore_dir_write(const struct kcore_dir *contents, int parent,
		    const char *name, const struct stat *owner);
/* Removes those three files, and the folder if that empties it. */
void kcore_dir_remove(int parent, const char *name);

/* Root's help must not lock a user out of their own profile. */
bool hand_over(int fd, const struct stat *owner);

#endif
