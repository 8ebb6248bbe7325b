/* SPDX-License-Identifier: GPL-2.0-only */
/* verify-vmlinux --watch: perf's events as they come, and a full check at intervals. */
#ifndef WATCH_WATCH_H
#define WATCH_WATCH_H

#include "check/verify.h"
#include "output/report.h"

int parse_interval(const char *text, unsigned int *seconds);

/* Until a signal ends it. 0 @seconds is the default. Returns the exit status, or -1. */
int watch_kernel(const struct verify_options *verify,
		 const struct report_options *report, unsigned int seconds);

#endif
