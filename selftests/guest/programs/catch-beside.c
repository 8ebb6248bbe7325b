// SPDX-License-Identifier: GPL-2.0-only
/* catch-beside RECORDER...: runs it as vmlinux-profile runs perf, and saves nothing. For the benchmark. */
#include <err.h>

#include "process/catcher.h"
#include "profile/record.h"

int main(int argc, const char **argv)
{
	struct catcher catcher = {};
	int status = 0;

	if (argc < 2 || run_recorder(argv + 1, false, &catcher, &status))
		errx(1, "usage: catch-beside RECORDER...");
	catcher_free(&catcher);
	return status;
}
