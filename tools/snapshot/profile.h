/* SPDX-License-Identifier: GPL-2.0-only */
/* Puts the live code with a perf profile, if that is of the running kernel. */
#ifndef SNAPSHOT_PROFILE_H
#define SNAPSHOT_PROFILE_H

#include "snapshot/kernel.h"

struct profile_request {
	/* A folder with no recording gets the code alone. "NEW/" is created. */
	const char *path;
	const char *shown_as; /* in messages; NULL for @path */
	const char *snapshot; /* a file for one of the same moment, or NULL */
	const struct verify_options *files;
	const struct capture *before; /* as the recording began, or NULL */
	/* Returns the note of the user code. @folder may hold an earlier one. */
	struct blob (*gather_user_code)(const char *data, const char *folder,
					const struct live *live,
					const void *catcher);
	const void *catcher;
};

/* Returns as save_kernel() does. */
int save_with_profile(const struct profile_request *request,
		      snapshot_warner *warn);

#endif
