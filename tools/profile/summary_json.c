// SPDX-License-Identifier: GPL-2.0-only
#include "profile/reports.h"

static void add_events(json_object *array, const struct profile *profile)
{
	vec_for_each(event, &profile->events.all) {
		json_object *item = json_add_item(array);

		json_set_text(item, "name", event->name);
		json_set_number(item, "samples", event->count.samples);
	}
}

static void add_cores(json_object *array, const struct profile *profile)
{
	vec_for_each(counter, &profile->events.counters) {
		json_object *item;

		if (!counter->core || counter->event != profile->event)
			continue;
		item = json_add_item(array);
		json_set_text(item, "name", counter->core);
		json_set_count(item, profile, counter->count);
	}
}

static void add_runs(json_object *array, const struct profile *profile)
{
	vec_for_each(run, &profile->tasks.runs)
		if (run->end)
			json_set_decimal(json_add_item(array), "elapsed",
					 (double)(run->end - run->start) /
						 SECOND);
}

static void add_unseen(json_object *array, const struct profile *profile)
{
	vec_for_each(rule, &profile->unseen) {
		json_object *item = json_add_item(array);

		json_set_text(item, "name", (*rule)->name);
		json_set_text(item, "option", (*rule)->option);
	}
}

static void set_share(json_object *item, const struct profile *profile,
		      struct count count, struct doubts doubts)
{
	struct interval range = range_of(profile, count, doubts);

	json_set_count(item, profile, count);
	json_set_decimal(item, "share_low", range.low);
	json_set_decimal(item, "share_high", range.high);
}

static void add_groups(json_object *array, const struct profile *profile)
{
	for (int group = 0; group < NR_GROUPS; group++) {
		json_object *item = json_add_item(array);

		json_set_text(item, "group", group_names[group]);
		set_share(item, profile, profile->groups[group],
			  profile->group_doubts[group]);
	}
}

static void add_causes(json_object *array, const struct profile *profile)
{
	table_for_each(struct sample_cause, cause, &profile->causes) {
		json_object *item;

		if (!cause->count.samples)
			continue;
		item = json_add_item(array);
		json_set_text(item, "group", group_names[cause->key.group]);
		json_set_text(item, "name", cause->key.name);
		json_set_text(item, "option", cause->option);
		json_set_text(item, "owner", cause->owner);
		set_share(item, profile, cause->count, cause->doubts);
	}
}

static void add_functions(json_object *array, const struct profile *profile)
{
	table_for_each(struct function_count, function, &profile->functions) {
		json_object *item = json_add_item(array);

		json_set_text(item, "name", function->key.name);
		json_set_text(item, "module", function->key.module);
		json_set_count(item, profile, function->count);
		if (function->uncaught)
			json_set_number(item, "uncaught", function->uncaught);
	}
}

static void add_sites(json_object *array, const struct profile *profile)
{
	table_for_each(struct site_count, site, &profile->sites) {
		const struct routine *routine = site->key.routine;
		json_object *item = json_add_item(array);

		json_set_address(item, "address", site->key.address);
		json_set_text(item, "module", routine->module);
		json_set_text(item, "symbol", routine->name);
		json_set_number(item, "offset",
				site->key.address - routine->entry);
		json_set_text(item, "mechanism", site->key.mechanism);
		json_set_text(item, "detail", site->key.detail);
		json_set_text(item, "group",
			      group_names[site->key.cause->key.group]);
		json_set_text(item, "cause", site->key.cause->key.name);
		json_set_count(item, profile, site->count);
		json_set_line(item, profile, routine, site->key.address);
	}
}

static void add_changes(json_object *array, const struct profile *profile)
{
	vec_for_each(change, &profile->changes) {
		json_object *item = json_add_item(array);

		json_set_time(item, "time", change->time);
		json_set_text(item, "comm", change->comm);
		json_set_number(item, "tid", change->tid);
		json_set_number(item, "sites", change->pokes);
		json_set_address(item, "address", change->first_address);
	}
}

static void add_warnings(json_object *array, const struct profile *profile)
{
	vec_for_each(warning, &profile->warnings)
		json_set_text(json_add_item(array), "text", *warning);
}

json_object *profile_as_json(struct profile *profile)
{
	json_object *all = json_object_new_object();

	json_set_number(all, "version", JSON_VERSION);
	json_set_text(all, "profile", profile->path);
	json_set_text(all, "release", profile->release);
	json_set_text(all, "event", profile->event->name);
	json_object_object_add(
		all, "precise",
		json_object_new_boolean(profile->event->is_exact));
	json_object_object_add(
		all, "text_pokes",
		json_object_new_boolean(profile->events.have_pokes));
	json_set_number(all, "samples", profile->event->count.samples);
	json_set_number(all, "period", profile->event->count.weight);
	add_events(json_add_array(all, "events"), profile);
	add_cores(json_add_array(all, "cores"), profile);
	add_runs(json_add_array(all, "runs"), profile);
	json_set_text(all, "boot_options", boot_options_of(profile));
	add_unseen(json_add_array(all, "unseen"), profile);
	add_groups(json_add_array(all, "groups"), profile);
	add_causes(json_add_array(all, "causes"), profile);
	add_functions(json_add_array(all, "functions"), profile);
	add_sites(json_add_array(all, "sites"), profile);
	add_changes(json_add_array(all, "changes"), profile);
	add_warnings(json_add_array(all, "warnings"), profile);
	return all;
}
