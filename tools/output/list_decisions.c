// SPDX-License-Identifier: GPL-2.0-only
#include "output/printers.h"
#include "output/terminal.h"

/* null where it is not known. */
static void set_switch(json_object *record, const char *key, const char *state)
{
	json_object_object_add(
		record, key,
		state ? json_object_new_boolean(!strcmp(state, "on")) : NULL);
}

static json_object *decision_record(const struct decision *decision)
{
	json_object *record = json_object_new_object();

	json_set_text(record, "name", decision->name);
	if (decision->kind == CONTROL_CALL)
		json_set_text(record, "target",
			      strcmp(decision->state, "nothing") ?
				      decision->state :
				      NULL);
	else
		set_switch(record, "on", decision->state);
	if (decision->kind == CONTROL_KEY)
		set_switch(record, "default", decision->initial);
	json_set_number(record, "sites", decision->sites.count);
	return record;
}

static bool has_selected_site(const struct report *report,
			      const struct decision *decision)
{
	vec_for_each(site, &decision->sites)
		if (is_selected(&report->ranges, (struct vp_range){ *site, 1 }))
			return true;
	return false;
}

static json_object *list_decisions(struct report *report,
				   enum control_kind kind)
{
	json_object *records = json_object_new_array();

	vec_for_each(decision, &report_decisions(report)->all)
		if (decision->kind == kind &&
		    has_selected_site(report, decision))
			json_object_array_add(records,
					      decision_record(decision));
	return records;
}

json_object *list_features(struct report *report)
{
	return list_decisions(report, CONTROL_FEATURE);
}

json_object *list_keys(struct report *report)
{
	return list_decisions(report, CONTROL_KEY);
}

json_object *list_calls(struct report *report)
{
	return list_decisions(report, CONTROL_CALL);
}

static char *switch_text(json_object *record, const char *key)
{
	json_object *value = json_object_object_get(record, key);

	if (!value)
		return xstrdup("?");
	return xstrdup(json_object_get_boolean(value) ? "on" : "off");
}

static char *state_cell(json_object *record)
{
	return switch_text(record, "on");
}

static char *default_cell(json_object *record)
{
	return switch_text(record, "default");
}

/* The name comes last, as it may be long and have spaces. */
void print_features(FILE *out, const struct report *report,
		    json_object *records)
{
	static const struct column columns[] = {
		{ "sites", .key = "sites", .to_the_right = true },
		{ "state", .cell = state_cell },
		{ "feature", .key = "name" },
		{},
	};

	print_columns(out, report, records, columns);
}

void print_keys(FILE *out, const struct report *report, json_object *records)
{
	static const struct column columns[] = {
		{ "sites", .key = "sites", .to_the_right = true },
		{ "state", .cell = state_cell },
		{ "default", .cell = default_cell },
		{ "key", .key = "name" },
		{},
	};

	print_columns(out, report, records, columns);
}

static char *call_cell(json_object *record)
{
	return xasprintf("%s -> %s", record_text(record, "name"),
			 json_object_object_get(record, "target") ?
				 record_text(record, "target") :
				 "nothing");
}

void print_calls(FILE *out, const struct report *report, json_object *records)
{
	static const struct column columns[] = {
		{ "sites", .key = "sites", .to_the_right = true },
		{ "call", .cell = call_cell },
		{},
	};

	print_columns(out, report, records, columns);
}
