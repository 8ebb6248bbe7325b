/* SPDX-License-Identifier: GPL-2.0-only */
/* Records with the real perf, and saves the code with the recording. */
#ifndef PROFILE_RECORD_H
#define PROFILE_RECORD_H

#include "check/verify.h"

struct record_request {
	const char *path;
	VEC(const char *) perf_options;
	char *const *command; /* ends with NULL; may be empty */
	bool wants_stacks;
	bool needs_stdout; /* the command's goes to standard error */
};

/* Whatever happens, what perf has recorded stays at the path. */
int record_profile(const struct record_request *request,
		   const struct verify_options *files);

#endif
