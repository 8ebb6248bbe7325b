/* SPDX-License-Identifier: GPL-2.0-only */
/* Probes, counters and accounting together, for one stretch of time. */
#ifndef STAT_SESSION_H
#define STAT_SESSION_H

#include "stat/ledger.h"
#include "stat/probes.h"
#include "stat/sampler.h"

struct session_plan {
	const struct event_list *events;
	const struct function *functions;
	size_t nr_functions;
	enum probe_kind first_choice;
	size_t ring_pages;
	enum scope scope;
	u32 pid;
};

struct session {
	struct sampler sampler;
	struct ledger ledger;
	size_t nr_probes;
	struct probe_pair probes[MAX_FUNCTIONS];

	/* The results, which session_close() leaves in place. */
	struct totals totals[MAX_FUNCTIONS];
	u64 skipped[MAX_FUNCTIONS];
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
