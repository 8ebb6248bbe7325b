/* SPDX-License-Identifier: GPL-2.0-only */
/* What the command line of verify-vmlinux asks for. */
#ifndef VERIFY_OPTIONS_H
#define VERIFY_OPTIONS_H

#include <sys/types.h>

#include "check/verify.h"
#include "output/report.h"

struct options {
	struct verify_options verify;
	struct report_options report;
	const char *cache;
	const char *compare;
	VEC(const char *) allow;
	struct allow_list allowed;
	bool watch;
	unsigned int interval; /* 0: the default */
	pid_t pid;
};

/* Ends the program after --help and --version. */
int parse_options(int argc, char **argv, struct options *options);

/* conflicts.c: Refuses options that do not go together, or whose files cannot be used. */

/* It also opens the cache and reads the allow-list. */
int check_options(struct options *options);

#endif
