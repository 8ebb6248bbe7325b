/* SPDX-License-Identifier: GPL-2.0-only */
/* Lists the checked machine's files, and tells "not there" from "cannot look". */
#ifndef IMAGE_LISTING_H
#define IMAGE_LISTING_H

#include "util/memory.h"

typedef VEC(char *) path_list;

bool path_list_has(const path_list *paths, const char *path);
void path_list_free(path_list *paths);

/*
 * These two add names like those from root_path(). If they cannot look somewhere,
 * they add the rest and fail with errno set.
 */

/* @pattern may have braces. An absolute one is on the checked machine. */
int root_glob(const char *pattern, path_list *paths);
/* All but folders, at any depth. It enters no link: "build" is a source tree. */
int root_walk(const char *folder, path_list *paths);

/* Whether @error says that nothing is there, and not that we could not look. */
bool is_absence(int error);
/* "; use sudo" if that would help with @error, or "". */
const char *sudo_hint(int error);

/* Of several failures, the one to report: any other before a common refusal. */
struct worst_error {
	int number;
	char *message;
};

/* Considers errno and last_error(). */
void worst_error_note(struct worst_error *worst);
/* Returns 0 if nothing was noted, or -1 with errno and the error set. */
int worst_error_end(struct worst_error *worst);

#endif
