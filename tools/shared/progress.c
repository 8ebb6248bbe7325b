// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <unistd.h>

#include "shared/program.h"
#include "util/util.h"

#define QUIET (500 * MILLISECOND)
#define BETWEEN_UPDATES (200 * MILLISECOND)
#define BETWEEN_LINES (5 * SECOND)
#define CLEAR_LINE "\r\033[K"
#define MIB (1024.0 * 1024)

static __thread u64 next_update;
static __thread bool is_on_screen;

void show_download(const char *job, size_t done, size_t total)
{
	if (is_on_screen && (!job || clock_now() >= next_update))
		fputs(CLEAR_LINE, stderr);
	if (!job)
		next_update = is_on_screen = false;
	if (!job || clock_now() < next_update)
		return;
	is_on_screen = isatty(STDERR_FILENO);
	next_update =
		clock_now() + (is_on_screen ? BETWEEN_UPDATES : BETWEEN_LINES);
	fprintf(stderr, "%s: %s: %.1f", program_invocation_short_name, job,
		(double)done / MIB);
	if (total)
		fprintf(stderr, " of %.1f", (double)total / MIB);
	fputs(is_on_screen ? " MiB" : " MiB\n", stderr);
}

void show_scan(const char *job, size_t done, size_t total)
{
	if (!next_update)
		next_update = isatty(STDERR_FILENO) ? clock_now() + QUIET :
						      UINT64_MAX;
	show_download(job, done, total);
}
