/* SPDX-License-Identifier: GPL-2.0-only */
/* Probes, counters and accounting together, for one stretch of time. */
#ifndef STAT_SESSION_H
#define STAT_SESSION_H

#include "stat/ledger.h"
#include "stat/probes.h"
#include "stat/sampler.h"

/* Is told each time that the totals have all calls which returned in one more interval. */
struct ticker {
	u64 interval; /* in ns; 0 for none */
	void (*tick)(void *context, u64 elapsed);
	void *context;
};

struct session_plan {
	const struct event_list *events;
	const struct function *functions;
	size_t nr_functions;
	enum probe_kind first_choice;
	size_t ring_pages;
	enum scope scope;
	u32 pid;
	struct ticker ticker;
};

struct session {
	struct sampler sampler;
	struct ledger ledger;
	struct ticker ticker;
	u64 next_tick;
	size_t nr_probes;
	struct probe_pair probes[MAX_FUNCTIONS], shared;
	bool awaits_deaths;

	/* The results, which session_close() leaves in place. */
	struct totals *totals; /* to free() */
	u64 skipped[MAX_FUNCTIONS], skipped_shared;
	bool refused[MAX_FUNCTIONS]; /* a glob's match that takes no probe */
	u64 lost, elapsed;
};

/* Call session_close() after a failure too. */
int session_start(struct session *session, const struct session_plan *plan);
void session_drain(struct session *session);
/* Takes records until one of @fds can be read. */
int session_wait(struct session *session, const int *fds, size_t nr_fds);
int session_stop(struct session *session);
void session_close(struct session *session);

#endif
