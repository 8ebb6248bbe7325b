// SPDX-License-Identifier: GPL-2.0-only
#include "profile/causes.h"
#include "profile/profile.h"

/* Which of the two keys are on. */
struct clearing {
	bool on_alloc, on_free;
};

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

/* It has been counted for its cause, but may be @other's. */
static void add_doubt(struct profile *profile, const struct bin *bin,
		      struct sample_cause *other)
{
	struct sample_cause *own = bin->cause;

	if (!other || other == own)
		return;
	own->doubts.own += bin->count.weight;
	other->doubts.others += bin->count.weight;
	if (own->key.group == other->key.group)
		return;
	profile->group_doubts[own->key.group].own += bin->count.weight;
	profile->group_doubts[other->key.group].others += bin->count.weight;
}

/* The cause of what may have run just before. At a routine's start that is its caller. */
static struct sample_cause *cause_before(struct profile *profile,
					 const struct listing *listing,
					 const struct bin *bin)
{
	const struct listed *listed = listed_at(listing, bin->key.address);

	if (!listed || bin->key.is_exact || listed->ways_in == 1 ||
	    bin->cause->key.group == GROUP_TRACING)
		return NULL;
	if (!listed->ways_in || listed->step.address == listing->routine->entry)
		return cause_of_rule(profile, &ordinary_code);
	return cause_of_instruction(profile, listing,
				    &listing->all.items[listed->source]);
}

/*
 * Memory is also cleared because a caller asks for that, so only what is cleared as it is
 * freed is surely hardening. Returns the cause that the bin may have instead.
 */
static struct sample_cause *blame_clearing(struct profile *profile,
					   struct bin *bin,
					   const struct clearing *keys)
{
	u32 caller = bin->key.owner ?
			     rule_of_routine(profile, bin->key.owner)->flags :
			     0;
	bool is_blind = !bin->key.has_callers;
	struct sample_cause *ordinary = bin->cause, *hardening;

	if (keys->on_free && (is_blind || caller & RULE_FREES))
		hardening = cause_of_rule(profile, &init_on_free);
	else if (keys->on_alloc && (is_blind || caller & RULE_ALLOCATES))
		hardening = cause_of_rule(profile, &init_on_alloc);
	else
		return NULL;
	/* memset() has many other callers. */
	if (is_blind && strstr(bin->key.routine->name, "memset"))
		return hardening;
	bin->cause = hardening;
	return caller & RULE_FREES ? NULL : ordinary;
}

static void blame_in_listing(struct profile *profile,
			     const struct listing *listing, struct bin *bin,
			     const struct clearing *keys)
{
	const struct listed *listed =
		listing_blame(listing, bin->key.address, bin->key.is_exact);
	struct routine *routine = bin->key.routine, *owner = bin->key.owner;
	struct sample_cause *other = NULL;

	bin->instruction = listed ? listed->step.address : bin->key.address;
	bin->cause = listed ? cause_of_instruction(profile, listing, listed) :
			      cause_of_routine(profile, routine);
	if (owner &&
	    rule_of_routine(profile, owner)->flags & RULE_OWNS_CALLEES) {
		if (yields_to_tracer(profile, routine, bin->cause))
			bin->cause = cause_of_routine(profile, owner);
	} else if (rule_of_routine(profile, routine)->flags & RULE_CLEARS &&
		   bin->cause->key.group == GROUP_KERNEL) {
		other = blame_clearing(profile, bin, keys);
	}
	add_doubt(profile, bin, other ?: cause_before(profile, listing, bin));
	if (listed)
		count_site(profile, listing, listed, bin);
}

static void add_to_sums(struct profile *profile, const struct bin *bin)
{
	const struct routine *routine = bin->key.routine;
	const struct user_routine *user = as_user(routine);
	struct function_count *function = table_item(
		&profile->functions, struct function_count,
		table_text(&profile->texts,
			   routine ? routine->name : "[unknown]"),
		routine && routine->module ?
			table_text(&profile->texts, routine->module) :
			NULL);

	count_add(&bin->cause->count, bin->count);
	count_add(&profile->groups[bin->cause->key.group], bin->count);
	count_add(&function->count, bin->count);
	if (user && user->is_named && !user->bytes && !user->was_left_out)
		function->uncaught += bin->count.samples;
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

void blame_samples(struct profile *profile, const char *only_listing)
{
	const char *alias =
		only_listing ? main_name(&profile->code, only_listing) : NULL;
	struct clearing keys = {
		any_is_on(&profile->patches, init_on_alloc.name),
		any_is_on(&profile->patches, init_on_free.name)
	};
	struct listing listing = {};

	vec_sort(&profile->bins.all, compare_bins);
	table_for_each(struct bin, bin, &profile->bins) {
		if (as_user(bin->key.routine) ||
		    (alias && bin->key.routine &&
		     !routine_matches(bin->key.routine, only_listing) &&
		     !routine_matches(bin->key.routine, alias))) {
			bin->cause =
				cause_of_routine(profile, bin->key.routine);
		} else if (bin->key.routine) {
			move_to(&listing, profile, bin);
			blame_in_listing(profile, &listing, bin, &keys);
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

void blame_user_instructions(struct profile *profile)
{
	struct listing listing = {};

	table_for_each(struct bin, bin, &profile->bins) {
		const struct listed *listed;

		if (!as_user(bin->key.routine))
			continue;
		move_to(&listing, profile, bin);
		listed = listing_blame(&listing, bin->key.address,
				       bin->key.is_exact);
		bin->instruction = listed ? listed->step.address :
					    bin->key.address;
	}
	listing_close(&listing);
}
