/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * One group of counters on each CPU, sampled whole at every probe and every
 * context switch. What a CPU counts between two samples is thus one thread's.
 * Per-thread groups would be simpler, but before Linux 6.12 children cannot
 * inherit them.
 */
#ifndef STAT_SAMPLER_H
#define STAT_SAMPLER_H

#include <linux/perf_event.h>

#include "common/portable.h"
#include "stat/record.h"
#include "util/memory.h"

struct cpu_group {
	u32 cpu;
	int fds[2 + MAX_EVENTS]; /* the first one can be polled */
	size_t nr_fds;
	struct perf_event_mmap_page *ring;
	u64 last_time;
};

struct sampler {
	const struct event_list *events;
	size_t ring_size;
	int outputs; /* for the probes */
	char *online;
	VEC(struct cpu_group) groups;
	VEC(struct record) pending;
	u64 sequence;
	u64 settled; /* all records before this time have been collected */
	u64 lost; /* known once it has stopped */
};

typedef void record_handler(void *context, const struct record *record);

/* The records' clock, in nanoseconds. */
u64 sampler_now(void);

/* Call sampler_close() after a failure too. */
int sampler_open(struct sampler *sampler, const struct event_list *events,
		 size_t ring_pages);
int sampler_start(struct sampler *sampler);
/*
 * Empties the rings and hands on their records in order of time. The newest are held back,
 * since another CPU may still deliver older ones.
 */
void sampler_drain(struct sampler *sampler, record_handler *handle,
		   void *context);
/* Hands on the rest. Fails if some CPU did not count all the time. */
int sampler_stop(struct sampler *sampler, record_handler *handle,
		 void *context);
void sampler_close(struct sampler *sampler);

#endif
