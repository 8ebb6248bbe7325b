/* SPDX-License-Identifier: GPL-2.0-only */
/* What the probes cost, measured on a function that does next to nothing. */
#ifndef STAT_OVERHEAD_H
#define STAT_OVERHEAD_H

#include "stat/session.h"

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

#endif
