// SPDX-License-Identifier: GPL-2.0-only
#include "state/hook_records.h"

/* A cgroup, a device and the like keep a program alive by themselves. */
static bool needs_holder(const struct hook_record *record)
{
	return record->kind <= HOOK_PERF_EVENT && held_thing(record);
}

/* Sets *@has_any if some hook can have a holder. */
static node_list things_to_hold(struct state *state, bool *has_any)
{
	const struct blob *records = state_records(state, LIST_HOOKS);
	found_hooks hooks = {};
	node_list things = {};

	if (records && hooks_from_bytes(records, &hooks))
		vec_for_each(hook, &hooks) {
			*has_any |= held_thing(&hook->record) != 0;
			if (needs_holder(&hook->record))
				vec_push(&things, held_thing(&hook->record));
		}
	found_hooks_free(&hooks);
	return things;
}

static bool are_all_held(const node_list *things, const struct blob *records)
{
	const struct holder *holders = (const struct holder *)records->bytes;
	size_t count = records->size / sizeof(*holders);

	vec_for_each(thing, things) {
		size_t at =
			count_below(holders, count, sizeof(*holders), *thing);

		if (at == count || holders[at].held != *thing)
			return false;
	}
	return true;
}

/* A process that exits closes its files first, and its hooks go a little later. */
const struct blob *find_holders(struct state *state)
{
	for (struct retry retry = { .first_us = 50000, .limit_ms = 250 };;) {
		bool has_any = false;
		node_list things = things_to_hold(state, &has_any);
		const struct blob *holders =
			has_any ? state_records(state, LIST_HOLDERS) : NULL;
		bool fit = !holders || are_all_held(&things, holders);

		vec_free(&things);
		if (fit || !state_facts(state)->live->running ||
		    !retry_pause(&retry))
			return holders;
		state_forget(state, LIST_HOOKS);
		state_forget(state, LIST_HOLDERS);
	}
}
