// SPDX-License-Identifier: GPL-2.0-only
#include "profile/causes.h"
#include "profile/profile.h"

static int compare_bins(const void *left, const void *right)
{
	const struct bin *a = *(struct bin *const *)left,
			 *b = *(struct bin *const *)right;

	return compare_u64((uintptr_t)a->key.routine, (uintptr_t)b->key.routine) ?:
		       compare_u64(a->key.moment, b->key.moment);
}

static int compare_causes(const void *left, const void *right)
{
	const struct sample_cause *a = *(struct sample_cause *const *)left,
				  *b = *(struct sample_cause *const *)right;

	return compare_u64(b->count.weight, a->count.weight) ?:
		       strcmp(a->key.name, b->key.name);
}

static int compare_functions(const void *left, const void *right)
{
	const struct function_count *a = *(struct function_count *const *)left,
				    *b = *(struct function_count *const *)right;

	return compare_u64(b->count.weight, a->count.weight) ?:
		       strcmp(a->key.name, b->key.name);
}

static int compare_sites(const void *left, const void *right)
{
	const struct site_count *a = *(struct site_count *const *)left,
				*b = *(struct site_count *const *)right;

	return compare_u64(b->count.weight, a->count.weight)	   ?:
		       compare_u64(a->key.address, b->key.address) ?:
		       strcmp(a->key.detail, b->key.detail);
}

static void count_site(struct profile *profile, const struct listing *listing,
		       const struct listed *listed, const struct bin *bin)
{
	struct patch_name name = name_patch(profile, listing, listed);

	if (name.mechanism)
		count_add(&table_item(&profile->sites, struct site_count,
				      listed->step.address, listing->routine,
				      name.mechanism, name.detail, bin->cause)
				   ->count,
			  bin->count);
}

static void blame_in_listing(struct profile *profile,
			     const struct listing *listing, struct bin *bin)
{
	const struct listed *listed = listing_blame(listing, bin->key.address,
						    profile->event->is_exact);

	bin->instruction = listed ? listed->step.address : bin->key.address;
	bin->cause = listed ? cause_of_instruction(profile, listing, listed) :
			      cause_of_routine(profile, bin->key.routine);
	if (bin->key.owner &&
	    yields_to_tracer(profile, bin->key.routine, bin->cause))
		bin->cause = cause_of_routine(profile, bin->key.owner);
	if (listed)
		count_site(profile, listing, listed, bin);
}

static void add_to_sums(struct profile *profile, const struct bin *bin)
{
	const struct routine *routine = bin->key.routine;
	const char *name = routine			  ? routine->name :
			   bin->key.outside == &user_code ? "[user]" :
							    "[unknown]";

	count_add(&bin->cause->count, bin->count);
	count_add(&profile->groups[bin->cause->key.group], bin->count);
	count_add(&table_item(&profile->functions, struct function_count,
			      table_text(&profile->texts, name),
			      routine && routine->module ?
				      table_text(&profile->texts,
						 routine->module) :
				      NULL)
			   ->count,
		  bin->count);
}

/* Code that is older than the recording may have got its name only when it went. */
static void name_the_unknown(struct profile *profile)
{
	table_for_each(struct bin, bin, &profile->bins)
		if (bin->key.outside == &unknown_code)
			bin->key.routine =
				routine_at(&profile->code, bin->key.address, 0);
}

static void move_to(struct listing *listing, const struct profile *profile,
		    const struct bin *bin)
{
	if (listing->routine == bin->key.routine &&
	    listing->moment == bin->key.moment)
		return;
	if (listing->routine != bin->key.routine) {
		listing_close(listing);
		listing_open(listing, profile, bin->key.routine);
	}
	listing_advance(listing, bin->key.moment);
}

void blame_samples(struct profile *profile)
{
	struct listing listing = {};

	name_the_unknown(profile);
	vec_sort(&profile->bins.all, compare_bins);
	table_for_each(struct bin, bin, &profile->bins) {
		if (bin->key.event != profile->event)
			continue;
		if (bin->key.routine) {
			move_to(&listing, profile, bin);
			blame_in_listing(profile, &listing, bin);
		} else {
			bin->cause = cause_of_rule(profile, bin->key.outside);
		}
		add_to_sums(profile, bin);
	}
	listing_close(&listing);
	vec_sort(&profile->causes.all, compare_causes);
	vec_sort(&profile->functions.all, compare_functions);
	vec_sort(&profile->sites.all, compare_sites);
}
