/* SPDX-License-Identifier: GPL-2.0-only */
/* How far a share, or a difference between runs, can be believed. */
#ifndef PROFILE_STATISTICS_H
#define PROFILE_STATISTICS_H

#include "profile/events.h"

struct interval {
	double low, high;
};

/* Wilson's 95% interval, for a share of @samples that lies between those two. */
struct interval share_interval(double lowest, double highest, u64 samples);

/* The mean weight of a run. */
struct estimate {
	double mean;
	double variance; /* of that mean; of one run, from sampling alone */
	size_t runs;
};

struct estimate estimate_mean(const struct count *runs, size_t count);
/* Welch's interval for @a less @b, which misses the truth with that chance. */
struct interval difference_interval(struct estimate a, struct estimate b,
				    double chance);

#endif
