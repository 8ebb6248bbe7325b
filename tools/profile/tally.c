// SPDX-License-Identifier: GPL-2.0-only
#include "output/frame.h"
#include "profile/causes.h"
#include "profile/profile.h"
#include "profile/script.h"

/* A task's pokes are one change, unless it pauses for this many microseconds. */
#define PAUSE 250000
#define UNKNOWN "[unknown]"

struct tally {
	struct profile *profile;
	bool wants_stacks;
};

static struct routine *routine_now(const struct profile *profile, u64 address)
{
	return is_kernel_address(address) ?
		       routine_at(&profile->code, address, profile->code.now) :
		       NULL;
}

static struct routine *find_owner(const struct profile *profile,
				  const struct script_sample *sample)
{
	for (size_t i = 1; i < sample->frames.count; i++) {
		struct routine *routine =
			routine_now(profile, sample->frames.items[i].address);
		u32 flags = routine ? rule_of_routine(profile, routine)->flags :
				      0;

		if (flags & RULE_OWNS_CALLEES)
			return routine;
		if (flags & RULE_INTERRUPT)
			break;
	}
	return NULL;
}

static struct bin *bin_for(struct profile *profile,
			   const struct script_sample *sample)
{
	u64 address = sample->frames.count ? sample->frames.items[0].address :
					     0;
	struct routine *routine;

	if (sample->head.mode != IN_KERNEL)
		return table_item(&profile->bins, struct bin,
				  .event = sample->event,
				  .outside = sample->head.mode == IN_USER ?
						     &user_code :
						     &foreign_code);
	routine = routine_now(profile, address);
	if (!routine)
		return table_item(&profile->bins, struct bin,
				  .event = sample->event, .address = address,
				  .outside = &unknown_code);
	return table_item(&profile->bins, struct bin, .event = sample->event,
			  .routine = routine, .moment = routine_moment(routine),
			  .address = address,
			  .owner = find_owner(profile, sample));
}

static struct stack_frame *frame_for(struct profile *profile,
				     const struct script_sample *sample)
{
	struct stack_frame *frame = table_item(
		&profile->frames, struct stack_frame,
		.name = table_text(&profile->texts, sample->head.comm));

	for (size_t i = sample->frames.count; i--;) {
		const struct script_frame *next = &sample->frames.items[i];
		struct routine *routine =
			sample->head.mode == IN_KERNEL ?
				routine_now(profile, next->address) :
				NULL;
		const char *name =
			routine ?
				routine->name :
				table_text(&profile->texts,
					   *next->name ? next->name : UNKNOWN);
		bool is_kernel = is_kernel_address(next->address);

		/* Without frame pointers, perf can find a hundred of them in a row. */
		if (frame->key.parent && name == frame->key.name &&
		    frame->key.is_kernel == is_kernel && !strcmp(name, UNKNOWN))
			continue;
		frame = table_item(&profile->frames, struct stack_frame, frame,
				   name, routine, is_kernel);
	}
	return frame;
}

static void add_sample(void *context, const struct script_sample *sample)
{
	const struct tally *tally = context;
	struct profile *profile = tally->profile;
	struct count one = { 1, sample->period ?: 1 };
	struct bin *bin = bin_for(profile, sample);

	count_add(&sample->event->count, one);
	count_add(&bin->count, one);
	if (tally->wants_stacks)
		count_add(&table_item(&profile->leaves, struct stack_leaf,
				      frame_for(profile, sample), bin)
				   ->count,
			  one);
}

static void note_change(struct profile *profile, const struct script_poke *poke)
{
	struct code_change *last =
		profile->changes.count ? vec_last(&profile->changes) : NULL;

	if (!last || last->tid != poke->head.tid ||
	    poke->head.time - last->last_time > PAUSE) {
		vec_push(&profile->changes,
			 (struct code_change){
				 .time = poke->head.time,
				 .comm = table_text(&profile->texts,
						    poke->head.comm),
				 .tid = poke->head.tid,
				 .first_address = poke->address,
				 .first_moment = profile->code.now });
		last = vec_last(&profile->changes);
	}
	last->last_time = poke->head.time;
	last->pokes++;
}

static void add_poke(void *context, const struct script_poke *poke)
{
	struct profile *profile = ((struct tally *)context)->profile;
	u8 *bytes = xcalloc(poke->old.count + poke->new.count + 1, 1);

	if (poke->old.count)
		memcpy(bytes, poke->old.items, poke->old.count);
	if (poke->new.count)
		memcpy(bytes + poke->old.count, poke->new.items,
		       poke->new.count);
	code_is_poked(&profile->code, poke->address,
		      (struct poke){ .time = poke->head.time,
				     .old_size = poke->old.count,
				     .new_size = poke->new.count,
				     .bytes = bytes });
	if (poke->old.count && poke->new.count)
		note_change(profile, poke);
}

static void add_symbol(void *context, const struct script_symbol *symbol)
{
	struct profile *profile = ((struct tally *)context)->profile;

	(symbol->is_gone ? code_vanishes : code_appears)(
		&profile->code, symbol->address, symbol->size, symbol->name);
}

static void add_loss(void *context, u64 records)
{
	((struct tally *)context)->profile->lost_records += records;
}

int tally_script(struct profile *profile, FILE *script, bool wants_stacks)
{
	static const struct script_visitor visitor = { add_sample, add_poke,
						       add_symbol, add_loss };

	return read_script(script, &profile->events, &visitor,
			   &(struct tally){ profile, wants_stacks });
}
