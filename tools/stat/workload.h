/* SPDX-License-Identifier: GPL-2.0-only */
/* The command to run, held back until the probes are in place. */
#ifndef STAT_WORKLOAD_H
#define STAT_WORKLOAD_H

#include <sys/types.h>

struct workload {
	char *const *argv;
	pid_t pid;
	int channel;
};

/* Call it before anything is opened or blocked that the command must not get. */
int workload_prepare(struct workload *workload, char *const *argv);
int workload_release(struct workload *workload);
/* Returns its status as a shell would, or -1 if it had to be told to end. */
int workload_finish(struct workload *workload);

#endif
