// SPDX-License-Identifier: GPL-2.0-only
#include <math.h>

#include "profile/statistics.h"

/* 95% of a normal distribution lies within so many standard deviations. */
#define Z 1.96
#define STEP 0.005

static double wilson_bound(double share, double samples, double z)
{
	double spread = z * sqrt(share * (1 - share) / samples +
				 z * z / (4 * samples * samples));

	return (share + z * z / (2 * samples) + spread) / (1 + z * z / samples);
}

struct interval share_interval(double lowest, double highest, u64 samples)
{
	return (struct interval){
		lowest > 0 ? wilson_bound(lowest, (double)samples, -Z) : 0,
		highest < 1 ? wilson_bound(highest, (double)samples, Z) : 1
	};
}

/* The value that Student's t exceeds, either way, with that chance. */
static double t_quantile(double chance, double freedom)
{
	double scale = exp(lgamma((freedom + 1) / 2) - lgamma(freedom / 2)) /
		       sqrt(freedom * M_PI);
	double t = 0;

	/* The steps grow with t, as the tail of few runs is long. */
	for (double within = 0; within < 1 - chance && t < 1e6;) {
		double step = STEP * (1 + t) / 10, middle = t + step / 2;

		within +=
			2 * step * scale *
			pow(1 + middle * middle / freedom, -(freedom + 1) / 2);
		t += step;
	}
	return t;
}

struct estimate estimate_mean(const struct count *runs, size_t count)
{
	struct estimate estimate = { .runs = count };
	double squares = 0, sampling = 0, n = (double)count;

	for (size_t i = 0; i < count; i++)
		estimate.mean += (double)runs[i].weight / n;
	for (size_t i = 0; i < count; i++) {
		double weight = (double)runs[i].weight;

		squares += (weight - estimate.mean) * (weight - estimate.mean);
		if (runs[i].samples)
			sampling +=
				weight * weight / (double)runs[i].samples / n;
	}
	/* A few runs can agree by chance, more closely than counting allows. */
	estimate.variance =
		fmax(count > 1 ? squares / (n - 1) : 0, sampling) / n;
	return estimate;
}

static double share_of_freedom(struct estimate side)
{
	return side.runs > 1 ?
		       side.variance * side.variance / (double)(side.runs - 1) :
		       0;
}

struct interval difference_interval(struct estimate a, struct estimate b,
				    double chance)
{
	const double like_normal = 1000;
	double variance = a.variance + b.variance;
	double shares = share_of_freedom(a) + share_of_freedom(b);
	double freedom = shares > 0 ? variance * variance / shares :
				      like_normal;
	double spread =
		t_quantile(chance, fmin(freedom, like_normal)) * sqrt(variance);

	return (struct interval){ a.mean - b.mean - spread,
				  a.mean - b.mean + spread };
}
