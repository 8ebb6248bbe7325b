// SPDX-License-Identifier: GPL-2.0-only
/*
 * Replays runtime_const_init() of asm/runtime-const.h, which writes the value of a
 * variable into the instructions that use it. The table runtime_KIND_VARIABLE lists
 * them.
 */
#include "replay/replay.h"
#include "replay/site_table.h"
#include "replay/votes.h"
#include "util/util.h"

#define START_PREFIX "__start_"

/* Finds the sites' commonest value, and returns whether more than half of them hold it. */
static bool elect_value(const struct object *object,
			const struct site_table *table,
			const struct runtime_const_kind *kind, u64 *value)
{
	ballot_box box = {};
	u64 voters = 0;
	bool is_majority;

	for (size_t i = 0; i < table->count; i++) {
		const u8 *live =
			object_live(object, site_at(table, i), kind->site_size);

		if (!live)
			continue;
		vote(&box, 0, kind->get(live, kind->site_size), 1);
		voters++;
	}
	count_votes(&box);
	is_majority = vote_result(&box, 0, value) &&
		      box.items[0].weight > voters / 2;
	vec_free(&box);
	return is_majority;
}

/*
 * Replaces *@value, which the sites hold, with the variable's. The table does not
 * say which of several duplicate symbols it means, so any of them may confirm the sites.
 */
static bool read_variable(struct check *check, const char *name, size_t size,
			  u64 *value)
{
	const struct symbol *symbol = NULL;
	u64 in_sites = *value;
	bool known = false;

	while ((symbol = next_static_symbol(&check->kernel->symbols, name,
					    symbol))) {
		if (!state_read(check->state, symbol->address, size, value))
			continue;
		known = true;
		if (*value == in_sites)
			break;
	}
	return known;
}

static void replay_table(struct check *check, struct object *object,
			 const struct site_table *table,
			 const struct runtime_const_kind *kind,
			 const char *variable)
{
	struct cause cause = { MECH_RUNTIME_CONST, BY_STATE, variable };
	u8 bytes[RUNTIME_CONST_MAX_SITE];
	u64 value = 0;
	bool is_majority = elect_value(object, table, kind, &value);

	if (!read_variable(check, variable, kind->variable_size, &value))
		cause.checked = BY_FORM;
	/* The winner of a tie may be the site that was changed. */
	if (cause.checked == BY_FORM && !is_majority)
		return;
	for (size_t i = 0; i < table->count; i++) {
		u64 site = site_at(table, i);
		const u8 *old = object_bytes(object, site, kind->site_size);

		if (!old)
			continue;
		kind->put(memcpy(bytes, old, kind->site_size), value,
			  kind->site_size);
		object_patch(object, site, bytes, kind->site_size, cause);
	}
}

/* @start is the name of the symbol at the start of a table. */
static int replay_symbol(struct check *check, struct object *object,
			 const char *start,
			 const struct runtime_const_kind *kind)
{
	const char *section = start + strlen(START_PREFIX),
		   *rest = section + strlen("runtime_");
	struct site_table table;
	char *end;
	int result;

	while (kind->name && !(starts_with(rest, kind->name) &&
			       rest[strlen(kind->name)] == '_'))
		kind++;
	if (!kind->name)
		return unknown_table(section);
	end = xasprintf("__stop_%s", section);
	result = open_table(
		object, NULL,
		&(struct table_kind){ .name = { section, start, end } },
		&table);
	free(end);
	if (!result)
		replay_table(check, object, &table, kind,
			     rest + strlen(kind->name) + 1);
	return result;
}

int replay_runtime_consts(struct check *check, struct object *object,
			  const struct runtime_const_kind *kinds)
{
	if (object != check->kernel)
		return 0;
	vec_for_each(symbol, &object->symbols.all)
		if (starts_with(symbol->name, START_PREFIX "runtime_") &&
		    replay_symbol(check, object, symbol->name, kinds))
			return -1;
	return 0;
}
