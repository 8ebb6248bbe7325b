/* SPDX-License-Identifier: GPL-2.0-only */
/* One run of vmlinux-stat: what was asked for, and what came of it. */
#ifndef STAT_MEASUREMENT_H
#define STAT_MEASUREMENT_H

#include <sys/types.h>

#include "stat/session.h"

/* overhead.c: What the probes cost, measured on a function that does next to nothing. */

/* All for one call. */
struct overhead {
	bool measured;
	double added; /* nanoseconds by which the caller is held up */
	/* The part that falls between the two samples, and so is counted. */
	double wall, counts[MAX_EVENTS];
};

int overhead_measure(const struct text_symbols *symbols,
		     const struct event_list *events, enum probe_kind kind,
		     struct overhead *overhead);

/* measurement.c */

struct measurement {
	char *const *labels;
	size_t nr_labels;
	struct event_list events;
	enum probe_kind first_choice;
	size_t ring_pages;
	bool all;
	u32 pid; /* 0 for none */
	char *const *command; /* NULL for none */
	struct ticker ticker;

	struct event_list unsupported;
	bool has_pmu;
	struct function functions[MAX_FUNCTIONS];
	size_t nr_functions;
	struct session session;
	struct overhead overheads[NR_PROBE_KINDS];
	int command_status; /* -1 if it did not end by itself */
};

/* Runs until the command or the process ends, or a signal says to stop. */
int measurement_run(struct measurement *run);
/* False if calls are known to be missing from the totals. */
bool measurement_is_complete(const struct measurement *run);

void measurement_print_text(const struct measurement *run, FILE *out);
void measurement_print_json(const struct measurement *run, FILE *out);

struct running_total {
	u64 calls;
	struct amounts sum;
};

/* What has been added to @before, in the interval that ends @elapsed ns after the start. */
void interval_print_text(const struct measurement *run,
			 const struct running_total *before, u64 elapsed,
			 FILE *out);
void interval_print_json(const struct measurement *run,
			 const struct running_total *before, u64 elapsed,
			 FILE *out);
void interval_print_heading(const struct measurement *run, FILE *out);

/* workload.c: The command to run, held back until the probes are in place. */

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
