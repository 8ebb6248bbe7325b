/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The checked machine's files: this machine's, or with --root those in a folder.
 * root_path() gives the name of such a file, as a user would type it here. Open
 * it with the functions below or blob_load(), which keep links inside the folder.
 */
#ifndef IMAGE_ROOT_H
#define IMAGE_ROOT_H

#include <sys/stat.h>

#include "image/listing.h"

/* For the whole program, like chroot(). */
int root_set(const char *folder);
bool root_is_set(void);

/* From an absolute path on the checked machine, a name to free(). */
NEVER_NULL PRINTF_LIKE(1) char *root_path(const char *format, ...);
/* The reverse, within @path. NULL if it is not a file of that machine. */
const char *root_relative(const char *path);

/* Like open() and stat(), which they are for a name outside the folder. */
int root_open(const char *path, int flags);
int root_stat(const char *path, struct stat *status);
/* For reading what a search turned up. A pipe or a device counts as missing. */
int root_open_file(const char *path);

/* A name for a library that opens files by itself. */
struct root_alias {
	char *path; /* NULL, with errno set, if the file cannot be reached */
	int fd;
};

struct root_alias root_alias_open(const char *path);
void root_alias_close(struct root_alias *alias);

#endif
