/* SPDX-License-Identifier: GPL-2.0-only */
/* How two boots of one kernel build, or two moments of one boot, differ by decision. */
#ifndef CHECK_DIFFERENCES_H
#define CHECK_DIFFERENCES_H

#include "check/decisions.h"

/* Its texts are constants, or belong to the two sets of decisions. */
struct difference {
	const char *kind; /* one of decider_names, "module" or "mechanism" */
	const char *name;
	const char *this;
	const char *other;
	u64 sites;
};

typedef VEC(struct difference) difference_list;

/* Those with the most sites come first. What one side cannot tell is no difference. */
difference_list differences_of(const struct decisions *this,
			       const struct decisions *other);
/* "key sched_schedstats: off -> on, 70 sites"; to free(). */
char *describe_difference(const struct difference *difference);
/* The same for two kernels that have no differences, if both were checked by state. */
u64 fingerprint_of(const struct decisions *decisions);

#endif
