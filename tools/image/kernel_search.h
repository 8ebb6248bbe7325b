/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds a kernel's files where distributions put them, by build ID. */
#ifndef IMAGE_KERNEL_SEARCH_H
#define IMAGE_KERNEL_SEARCH_H

#include "image/kernel_file.h"

struct kernel_query {
	const char *release;
	const struct build_id *build_id;
	bool verbose; /* says on standard error what is tried */
};

/* Opens @path, or without one the first image that is found. */
int kernel_find(const struct kernel_query *query, const char *path,
		struct kernel_file *file);
/* Only a vmlinuz: the one file sure to say what KASLR changes. */
bool kernel_find_compressed(const struct kernel_query *query,
			    struct kernel_file *file);

typedef VEC(char *) path_list;

/* Adds the existing files in which an uncompressed vmlinux may be. */
void list_vmlinux_paths(const struct kernel_query *query, path_list *paths);
void path_list_free(path_list *paths);

#endif
