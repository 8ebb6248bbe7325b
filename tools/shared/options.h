/* SPDX-License-Identifier: GPL-2.0-only */
/* The options of every program that reads the kernel's files. */
#ifndef SHARED_OPTIONS_H
#define SHARED_OPTIONS_H

#include <getopt.h>

#include "check/verify.h"

enum {
	OPTION_ROOT = 256,
	OPTION_VMLINUX,
	OPTION_MODULE_DIR,
	OPTION_VERSION,
	FIRST_OWN_OPTION
};

#define COMMON_OPTIONS                                                        \
	{ "root", required_argument, NULL, OPTION_ROOT },                     \
		{ "vmlinux", required_argument, NULL, OPTION_VMLINUX },       \
		{ "module-dir", required_argument, NULL, OPTION_MODULE_DIR }, \
		{ "help", no_argument, NULL, 'h' },                           \
	{                                                                     \
		"version", no_argument, NULL, OPTION_VERSION                  \
	}

/* Fails for any other @option. Ends the program after --help and --version. */
int parse_common_option(int option, struct verify_options *files,
			const char *program, const char *help);

#endif
