/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads and unpacks modules' likely files on other CPUs, before the search asks for them. */
#ifndef IMAGE_MODULE_PRELOAD_H
#define IMAGE_MODULE_PRELOAD_H

#include "image/blob.h"
#include "util/memory.h"

struct preloads {
	VEC(struct preload *) all;
	size_t taken; /* the search asks in the same order */
};

/* Takes over @path. */
void preload_start(struct preloads *preloads, char *path);
/* False if @path was not asked for, or if anything was wrong with it. */
bool preload_take(struct preloads *preloads, const char *path,
		  struct blob *contents);
void preloads_free(struct preloads *preloads);

#endif
