/* SPDX-License-Identifier: GPL-2.0-only */
/* A line on the terminal that says how far a job is, once it has taken a while. */
#ifndef UTIL_PROGRESS_H
#define UTIL_PROGRESS_H

#include "common/portable.h"

struct progress {
	const char *job; /* NULL: standard error is no terminal */
	u64 total;
	u64 next_ms;
	bool shown;
};

struct progress progress_start(const char *job, u64 total);
/* Cheap enough to call for each page. */
void progress_show(struct progress *progress, u64 done);
/* Takes the line away. */
void progress_end(struct progress *progress);

#endif
