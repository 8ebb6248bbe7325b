/* SPDX-License-Identifier: GPL-2.0-only */
/* The events of a recording, and how far their samples can be believed. */
#ifndef PROFILE_EVENTS_H
#define PROFILE_EVENTS_H

#include "perf/perf.h"

struct count {
	u64 samples;
	u64 weight; /* the sum of their periods, by which perf reckons shares */
};

static inline void count_add(struct count *sum, struct count more)
{
	sum->samples += more.samples;
	sum->weight += more.weight;
}

struct recorded_event {
	char *name;
	bool is_clock; /* its periods are nanoseconds */
	bool has_samples; /* before any filter */
	/* These three go by the counters whose overflows took its samples. */
	bool is_exact; /* they name the very instruction */
	bool by_timer;
	bool by_pmu;
	struct count count;
};

/* One of perf's events. A hybrid CPU has one for each kind of core, and they make one of ours. */
struct counter {
	struct recorded_event *event;
	char *core; /* that kind's PMU, or NULL */
	bool is_exact;
	struct count count;
};

struct recorded_events {
	VEC(struct recorded_event) all;
	VEC(struct counter) counters; /* as in the file */
	bool lack_times;
	bool have_pokes;
};

/* If the name @wanted has a PMU in it, the kinds of core stay apart. It may be NULL. */
void read_events(struct recorded_events *events, const struct perf_file *file,
		 bool has_precise_pmu, const char *wanted);
void note_sample(struct recorded_events *events, const struct perf_file *file,
		 const struct perf_sample *sample);
/* "cycles" for "cycles:P", and "cpu_core/cycles/" for "cpu_core/cycles/P"; to free(). */
char *without_modifiers(const char *name);
/* Either may be left out of @name: the modifiers, and the PMU. */
bool event_is_called(const struct recorded_event *event, const char *name);
void recorded_events_free(struct recorded_events *events);

#endif
