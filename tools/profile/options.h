/* SPDX-License-Identifier: GPL-2.0-only */
/* The command line of vmlinux-profile. */
#ifndef PROFILE_OPTIONS_H
#define PROFILE_OPTIONS_H

#include "profile/profile.h"
#include "profile/record.h"

struct profile_command {
	struct record_request record; /* it has a command only if we record */
	struct profile_options profile;
	const char *path;
	const char *against;
	const char *annotate;
	const char *svg;
	const char *pprof;
	const char *metrics_file;
	bool metrics;
	bool whole_listings;
	bool json;
	bool folded;
};

int parse_profile_command(int argc, char **argv,
			  struct profile_command *options);

#endif
