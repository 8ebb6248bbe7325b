/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds debug files: installed, in a build tree, or on a debuginfod server. */
#ifndef IMAGE_DEBUG_SEARCH_H
#define IMAGE_DEBUG_SEARCH_H

#include "image/debuginfod.h"

struct debug_query {
	const char *release; /* NULL for a program */
	const struct build_id *build_id;
	const char *path; /* of the file itself, or NULL */
	bool is_kernel;
	bool verbose;
	bool path_is_stripped; /* so it need not be unpacked again */
	/* If not NULL, a server may be asked, and this says whether the file is its. */
	bool *downloaded;
};

/* @path can be opened as it is, but only during the call. */
typedef bool debug_file_check(const char *path, void *data);

/* Offers existing files to @accept, which checks them, until it takes one. */
bool find_debug_file(const struct debug_query *query, debug_file_check *accept,
		     void *data);

#endif
