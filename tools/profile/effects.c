// SPDX-License-Identifier: GPL-2.0-only
/* By how much each cause differs between two profiles, for one run, and whether that is noise. */
#include <math.h>

#include "profile/reports.h"

/* That any effect at all is called significant, where nothing differs. */
#define CHANCE_OF_ERROR 0.02

struct tallied {
	struct {
		const char *name;
		u64 group;
	} key;
	const char *option;
	struct count *runs[2];
};

struct tallies {
	struct profile *profiles[2];
	size_t runs[2];
	struct item_table causes;
};

size_t count_runs(const struct profile *profile)
{
	size_t count = profile->tasks.runs.count;

	return count ? (count - !vec_last(&profile->tasks.runs)->end ?: 1) : 1;
}

static struct tallied *tallied_for(struct tallies *tallies, const char *name,
				   u64 group)
{
	struct tallied *tallied = table_item(
		&tallies->causes, struct tallied,
		table_text(&tallies->profiles[0]->texts, name), group);

	for (int side = 0; side < 2 && !tallied->runs[side]; side++)
		tallied->runs[side] =
			xcalloc(tallies->runs[side], sizeof(struct count));
	return tallied;
}

/* Samples between the runs are the shell's. */
static void add_side(struct tallies *tallies, int side)
{
	const struct profile *profile = tallies->profiles[side];
	struct tallied *total = tallied_for(tallies, TOTAL, NR_GROUPS);
	bool has_runs = profile->tasks.runs.count &&
			profile->tasks.runs.items->end;

	table_for_each(struct bin, bin, &profile->bins) {
		size_t run = bin->key.run - has_runs;
		struct tallied *cause;

		if (run >= tallies->runs[side])
			continue;
		cause = tallied_for(tallies, bin->cause->key.name,
				    bin->cause->key.group);
		cause->option = cause->option ?: bin->cause->option;
		count_add(&cause->runs[side][run], bin->count);
		count_add(&total->runs[side][run], bin->count);
	}
}

/* Whether each run of @side has the cause, and so many samples of it that the other cannot lack it by chance. */
static bool is_one_sided(const struct tallies *tallies,
			 const struct tallied *cause, int side, double chance)
{
	double own = (double)tallies->profiles[side]->event->count.samples,
	       others = (double)tallies->profiles[!side]->event->count.samples;
	u64 samples = 0;

	for (size_t run = 0; run < tallies->runs[side]; run++) {
		if (!cause->runs[side][run].samples)
			return false;
		samples += cause->runs[side][run].samples;
	}
	return pow(own / (own + others), (double)samples) < chance;
}

/* One run says nothing of how runs vary. Only a cause that one side lacks is then certain. */
static struct effect effect_of(const struct tallies *tallies,
			       const struct tallied *cause)
{
	struct estimate this = estimate_mean(cause->runs[0], tallies->runs[0]);
	struct estimate other = estimate_mean(cause->runs[1], tallies->runs[1]);
	double chance = CHANCE_OF_ERROR / (double)tallies->causes.all.count,
	       difference = this.mean - other.mean;
	struct interval range = difference_interval(this, other, chance);
	bool can_tell = (this.runs > 1 && other.runs > 1) || this.mean == 0 ||
			other.mean == 0;

	/* However its runs vary, such a cause is not zero, so its near end is reckoned as a factor. */
	if (other.mean == 0 && is_one_sided(tallies, cause, 0, chance))
		range.low = difference * exp(range.low / difference - 1);
	if (this.mean == 0 && is_one_sided(tallies, cause, 1, chance))
		range.high = difference * exp(range.high / difference - 1);
	return (struct effect){ cause->key.name, cause->option, difference,
				range,
				can_tell && (range.low > 0 || range.high < 0) };
}

static int compare_effects(const void *left, const void *right)
{
	const struct effect *a = left, *b = right;

	return compare_u64(fabs(b->difference), fabs(a->difference)) ?:
		       strcmp(a->name, b->name);
}

effect_list effects_of(struct profile *this, struct profile *other)
{
	struct tallies tallies = {
		{ this, other }, .runs = { count_runs(this), count_runs(other) }
	};
	effect_list effects = {};

	add_side(&tallies, 0);
	add_side(&tallies, 1);
	table_for_each(struct tallied, cause, &tallies.causes) {
		vec_push(&effects, effect_of(&tallies, cause));
		free(cause->runs[0]);
		free(cause->runs[1]);
	}
	table_free(&tallies.causes);
	vec_sort(&effects, compare_effects);
	return effects;
}
