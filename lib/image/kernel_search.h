/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds a kernel's files by build ID. */
#ifndef IMAGE_KERNEL_SEARCH_H
#define IMAGE_KERNEL_SEARCH_H

#include "image/kernel_file.h"
#include "image/kernel_places.h"

#define KERNEL_HAS_NO_FILE 1

/*
 * Opens @path, or without one the first image that is found. Returns 0,
 * KERNEL_HAS_NO_FILE if the search met no image or only other builds, or -1. The
 * last two leave an error.
 */
int kernel_find(const struct kernel_query *query, const char *path,
		struct kernel_file *file);
/* Only a vmlinuz: the one file sure to say what KASLR changes. */
bool kernel_find_compressed(const struct kernel_query *query,
			    struct kernel_file *file);

#endif
