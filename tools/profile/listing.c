// SPDX-License-Identifier: GPL-2.0-only
#include "profile/causes.h"

/* An instruction with this many ways in has no one predecessor. */
#define MANY_WAYS 2

const u8 *bytes_of(const struct profile *profile, const struct routine *routine)
{
	if (routine->is_saved)
		return saved_bytes(&profile->code, routine->start,
				   routine->end - routine->start);
	return routine->is_user ? as_user(routine)->bytes : NULL;
}

void listing_open(struct listing *listing, const struct profile *profile,
		  struct routine *routine)
{
	const struct user_routine *user = as_user(routine);
	const u8 *saved = bytes_of(profile, routine);
	u64 size = routine->end - routine->start;

	*listing = (struct listing){ .profile = profile, .routine = routine };
	history_open(&listing->history, routine, saved);
	if (routine->is_saved) {
		listing->disk = disk_form(&profile->patches, routine->start,
					  saved, size);
		listing->sites = sites_in(&profile->patches, routine->start,
					  routine->end);
	} else if (saved && user->plain && user->plain->bytes) {
		listing->disk = xmemdup(user->plain->bytes, size);
		vec_for_each(site, &user->sites)
			vec_push(&listing->sites, *site);
	}
	listing->saved = listing->disk ? saved : NULL;
}

void listing_close(struct listing *listing)
{
	free(listing->history.bytes);
	free(listing->disk);
	vec_free(&listing->sites);
	vec_free(&listing->all);
}

static struct step step_at(const struct listing *listing, const u8 *bytes,
			   u64 address)
{
	const struct routine *routine = listing->routine;
	struct step step = { .address = address };

	listing->profile->arch->decode(
		bytes + (address - routine->start),
		(address < routine->entry ? routine->entry : routine->end) -
			address,
		&step);
	return step;
}

static bool differs(const struct listing *listing, const u8 *other, u64 address,
		    u64 size)
{
	u64 offset = address - listing->routine->start;

	return memcmp(listing->history.bytes + offset, other + offset, size) !=
	       0;
}

static bool is_saved_probe(const struct listing *listing, u64 address)
{
	vec_for_each(site, &listing->sites)
		if (site->address == address &&
		    (site->mechanism == MECH_KPROBE ||
		     site->mechanism == MECH_UPROBE ||
		     site->mechanism == MECH_BREAKPOINT))
			return true;
	return false;
}

/* The bytes as they are without the probe at @step, or NULL if there is none. */
static const u8 *under_probe(const struct listing *listing,
			     const struct step *step)
{
	if (!listing->disk ||
	    (step->flow != FLOW_TRAP && step->flow != FLOW_AWAY))
		return NULL;
	if (is_saved_probe(listing, step->address))
		return listing->disk;
	return differs(listing, listing->saved, step->address, 1) ?
		       listing->saved :
		       NULL;
}

/* A probe covers the start of an instruction, whose rest must not be decoded. */
static void swallow_remains(const struct listing *listing, struct step *step)
{
	const u8 *covered = under_probe(listing, step);
	u64 end = step->address;

	if (!covered)
		return;
	while (end < step->address + step->size)
		end += step_at(listing, covered, end).size;
	step->size = end - step->address;
}

struct listed *listed_at(const struct listing *listing, u64 address)
{
	size_t count = vec_count_below(&listing->all, address + 1);

	return count && address < listing->routine->end ?
		       &listing->all.items[count - 1] :
		       NULL;
}

/* Where a feature takes out a jump, it switches on the code that was jumped over. */
static u64 end_of_stretch(const struct listing *listing,
			  const struct site *site)
{
	u64 end = site->address + site->size;
	struct step was;

	if (!listing->disk)
		return end;
	was = step_at(listing, listing->disk, site->address);
	return was.flow == FLOW_AWAY && was.target > end &&
			       was.target <= listing->routine->end &&
			       listed_at(listing, site->address)->step.target !=
				       was.target ?
		       was.target :
		       end;
}

static void mark_site(struct listing *listing, const struct site *site)
{
	const struct rule *rule =
		site->mechanism == MECH_ALTERNATIVE ?
			rule_for_feature(listing->profile->arch->rules,
					 site->detail) :
			NULL;
	u64 site_end = site->address + site->size;
	u64 end = rule ? end_of_stretch(listing, site) : site_end;

	for (struct listed *listed = listed_at(listing, site->address);
	     listed && listed <= vec_last(&listing->all) &&
	     listed->step.address < end;
	     listed++) {
		if (listed->step.address < site_end)
			listed->site = site;
		listed->stretch = rule ?: listed->stretch;
	}
}

static void mark_keys(struct listing *listing)
{
	const struct patches *patches = &listing->profile->patches;

	for (size_t i =
		     vec_count_below(&patches->keys, listing->routine->start);
	     listing->saved && i < patches->keys.count; i++) {
		struct listed *listed =
			listed_at(listing, patches->keys.items[i].address);

		if (!listed)
			break;
		listed->key = &patches->keys.items[i];
	}
}

static void add_way_in(struct listing *listing, struct listed *to,
		       const struct listed *from)
{
	to->ways_in++;
	to->source = from - listing->all.items;
}

/* Filler that nothing leads to leads nowhere either. */
static bool goes_on(const struct listed *listed)
{
	return listed->step.flow == FLOW_ON ||
	       (listed->step.flow != FLOW_AWAY && listed->ways_in);
}

/* Calls come in at the entry, unless the padding before it holds code for them. */
static void find_ways_in(struct listing *listing)
{
	struct listed *entry = listed_at(listing, listing->routine->entry);

	vec_for_each(from, &listing->all) {
		struct listed *to =
			from->step.target ?
				listed_at(listing, from->step.target) :
				NULL;

		if (to && to->step.address == from->step.target)
			add_way_in(listing, to, from);
	}
	for (struct listed *to = listing->all.items;
	     to <= vec_last(&listing->all); to++) {
		const struct listed *from = to > listing->all.items ? to - 1 :
								      NULL;

		if (to == entry &&
		    !(from && listing->profile->arch->rule_for_instruction(
				      listed_bytes(listing, from),
				      from->step.size, NULL)))
			to->ways_in = MANY_WAYS;
		else if (from && goes_on(from))
			add_way_in(listing, to, from);
	}
}

void listing_advance(struct listing *listing, u64 moment)
{
	history_advance(&listing->history, moment);
	listing->moment = moment;
	listing->all.count = 0;
	for (u64 at = listing->routine->start;
	     listing->history.bytes && at < listing->routine->end;
	     at += vec_last(&listing->all)->step.size) {
		struct step step = step_at(listing, listing->history.bytes, at);

		swallow_remains(listing, &step);
		vec_push(&listing->all, (struct listed){ .step = step });
	}
	if (!listing->all.count)
		return;
	vec_for_each(site, &listing->sites)
		mark_site(listing, site);
	mark_keys(listing);
	find_ways_in(listing);
}

bool listed_is_patched(const struct listing *listing,
		       const struct listed *listed)
{
	u64 offset = listed->step.address - listing->routine->start;

	if (listing->disk)
		return differs(listing, listing->disk, listed->step.address,
			       listed->step.size);
	vec_for_each(poke, &listing->routine->pokes)
		if (poke->old_size && poke->new_size && poke->offset == offset)
			return true;
	return false;
}

/* The kernel also pads its patches with the instruction that a probe uses. */
bool listed_is_breakpoint(const struct listing *listing,
			  const struct listed *listed)
{
	return listed->step.flow == FLOW_TRAP &&
	       (listing->disk ? !!under_probe(listing, &listed->step) :
				listed_is_patched(listing, listed));
}

/*
 * An interrupt comes once the slow instruction is done, so it sees the next. Where
 * several instructions lead to that one, the sample cannot say which ran, and stays.
 */
const struct listed *listing_blame(const struct listing *listing, u64 address,
				   bool is_exact)
{
	const struct listed *listed = listed_at(listing, address);

	if (!listed || is_exact || listed->step.address != address ||
	    listed->ways_in != 1)
		return listed;
	return &listing->all.items[listed->source];
}
