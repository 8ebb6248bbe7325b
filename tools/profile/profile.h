/* SPDX-License-Identifier: GPL-2.0-only */
/* One profile, with its samples counted. Its size depends on where they fell, not on how many there are. */
#ifndef PROFILE_PROFILE_H
#define PROFILE_PROFILE_H

#include "check/verify.h"
#include "output/report.h"
#include "profile/code.h"
#include "profile/events.h"
#include "profile/rules.h"
#include "profile/statistics.h"
#include "profile/user.h"

/* What is zero lets every sample through. */
struct sample_filter {
	const char *comm; /* a glob */
	s32 pid;
	VEC(struct vp_range) cpus;
	u64 from, to; /* in nanoseconds */
};

struct profile_options {
	struct sample_filter filter;
	struct verify_options files;
	const char *source_dir;
	const char *event; /* NULL: the first that has samples */
	const char *
		only_listing; /* if not NULL, no other function needs its instructions */
	bool wants_stacks;
};

/* The weight of samples whose instruction or purpose is not certain. */
struct doubts {
	u64 own; /* counted here, but perhaps another's */
	u64 others; /* counted elsewhere, but perhaps of this */
};

struct sample_cause {
	struct {
		const char *name;
		u64 group;
	} key;
	const struct rule *rule; /* the first that led to it */
	const char *option;
	const char *owner; /* of tracing, as in --list hooks; or NULL */
	struct count count;
	struct doubts doubts;
};

/* The samples that nothing tells apart. */
struct bin {
	struct {
		struct routine *routine; /* NULL: @outside says what they are */
		u64 moment;
		u64 address;
		const struct rule *outside;
		/* The caller that it counts for, such as a tracer; or NULL. */
		struct routine *owner;
		u32 run; /* see run_at() */
		u16 is_exact;
		u16 has_callers;
	} key;
	struct count count;
	struct sample_cause *cause;
	u64 instruction; /* the one that they count for */
};

struct function_count {
	struct {
		const char *name;
		const char *module;
	} key;
	struct count count;
	u64 uncaught; /* samples of a user function whose code is not known */
};

/* A patched instruction in one of its states. */
struct site_count {
	struct {
		u64 address;
		const struct routine *routine;
		const char *mechanism;
		const char *detail;
		const struct sample_cause *cause;
	} key;
	struct count count;
};

/* Text pokes that one task made in a row. */
struct code_change {
	u64 time;
	u64 last_time;
	const char *comm;
	int tid;
	u64 first_address;
	u64 first_moment;
	u64 pokes;
};

/* One call chain. Its count follows the frames. */
struct stack {
	const char *comm;
	const struct bin *bin;
	u64 depth;
	struct routine *frames
		[]; /* the sampled one first; NULL for unknown code of the kernel */
};

static inline struct count *count_of_stack(struct stack *stack)
{
	return (struct count *)&stack->frames[stack->depth];
}

struct profile {
	char *path;
	char *scratch; /* a folder of our own, for a recording without code; or NULL */
	struct perf_file file;
	struct tasks tasks;
	const struct profile_arch *arch;
	struct profile_code code;
	struct user_code user;
	struct patches patches;
	const char *release; /* NULL if the folder holds code alone */
	struct verify_options files;
	struct verification run; /* see profile_verdict() */
	bool was_checked, has_verdict;
	struct sources *sources;

	struct recorded_events events;
	const struct recorded_event *event; /* the one that is reported */
	VEC(u64) moment_times; /* when each moment but the first began */
	u64 lost_records;
	VEC(struct code_change) changes;
	VEC(char *) warnings;

	struct item_table texts;
	struct item_table bins; /* by routine, then moment */
	/* The next three are by weight, falling. */
	struct item_table causes;
	struct item_table functions;
	struct item_table sites;
	struct item_table stacks;
	struct count groups[NR_GROUPS];
	struct doubts group_doubts[NR_GROUPS];
	VEC(const struct rule *)
	unseen; /* mitigations that are on, and never sampled */
};

/* @profile must not move. Close it whatever the result. */
int profile_open(struct profile *profile, const char *path,
		 const struct profile_options *options);
void profile_close(struct profile *profile);

/* A whole check of its kernel, made on first need; or NULL. */
const struct verdict *profile_verdict(struct profile *profile);

/* From 0 to 1. */
static inline double share_of(const struct profile *profile, struct count count)
{
	return (double)count.weight / (double)profile->event->count.weight;
}

static inline struct interval range_of(const struct profile *profile,
				       struct count count, struct doubts doubts)
{
	double total = (double)profile->event->count.weight;

	return share_interval((double)(count.weight - doubts.own) / total,
			      (double)(count.weight + doubts.others) / total,
			      profile->event->count.samples);
}

/* The steps of profile_open(), each from a file of its own. */

int play_timeline(struct profile *profile);
/* Counts every event, and gives bins to the chosen one's samples. With none chosen, it only looks up all user code. */
int tally_samples(struct profile *profile,
		  const struct profile_options *options);
/* Gives each bin one instruction and one cause, and sums them up. */
void blame_samples(struct profile *profile, const char *only_listing);
/* That is left out for user code until something needs it. */
void blame_user_instructions(struct profile *profile);
void find_unseen(struct profile *profile);
void find_owners(struct profile *profile);

#endif
