// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "util/util.h"

#define QUIET_MS 500
#define INTERVAL_MS 200
#define CLEAR_LINE "\r\033[K"

static u64 now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
	return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

struct progress progress_start(const char *job, u64 total)
{
	return (struct progress){ .job = isatty(STDERR_FILENO) ? job : NULL,
				  .total = max_u64(total, 1),
				  .next_ms = now_ms() + QUIET_MS };
}

void progress_show(struct progress *progress, u64 done)
{
	if (!progress->job || now_ms() < progress->next_ms)
		return;
	fprintf(stderr, CLEAR_LINE "%s: %s: %.0f%%",
		program_invocation_short_name, progress->job,
		100.0 * done / progress->total);
	progress->next_ms = now_ms() + INTERVAL_MS;
	progress->shown = true;
}

void progress_end(struct progress *progress)
{
	if (progress->shown)
		fputs(CLEAR_LINE, stderr);
	progress->shown = false;
}
