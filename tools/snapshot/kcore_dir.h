/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The three files of perf's kcore_dir: kcore, kallsyms and modules. perf refuses to
 * replace a folder that has any other, so all that we add to a profile is in the kcore.
 */
#ifndef SNAPSHOT_KCORE_DIR_H
#define SNAPSHOT_KCORE_DIR_H

#include <sys/stat.h>

#include "snapshot/kernel.h"
#include "snapshot/recording.h"
#include "source/source.h"

struct kcore_dir {
	struct attempt attempt; /* perf sees only the pieces that have PF_X */
	bool is_snapshot; /* otherwise the kcore holds the pieces alone */
	VEC(struct blob) files; /* notes, as source/source.h has them */
	VEC(struct vp_range) changes; /* of the code, during the recording */
	struct blob user_code; /* a note's contents, or none */
	char *options; /* from read_boot_options(), or NULL */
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

/* profile_files.c: Copies of the files that a kernel was checked against, for a profile to carry. */

/* What cannot be copied costs a warning: the profile is of use without it. */
void gather_files(struct kcore_dir *contents, snapshot_warner *warn);

/* profile_folder.c: Puts a kcore_dir with a profile, so that no failure loses the recording. */

/* What perf calls the recording in a profile that is a folder. */
#define PROFILE_DATA "data"

/*
 * @path is a folder, or a file that becomes one; it is not a link. Errors do not
 * name it.
 */
int install_kcore_dir(const struct kcore_dir *contents, const char *path);
/*
 * Waits for any other run beside @path, which is absolute. Returns a descriptor to
 * close, or -1 on a filesystem that has no such lock.
 */
int lock_profile(const char *path);

/* boot_options.c */

/* Whether @word, of a kernel's command line, governs a cause. Any other may be a secret. */
bool governs_a_cause(const char *word);
/* Those of the running kernel, with spaces between them; to free(). */
char *read_boot_options(void);

#endif
