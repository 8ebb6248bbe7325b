// SPDX-License-Identifier: GPL-2.0-only
#include <fnmatch.h>

#include "output/printers.h"
#include "output/terminal.h"
#include "util/util.h"

static void set_and_free(json_object *record, const char *key, char *text)
{
	json_set_text(record, key, text);
	free(text);
}

static void append_and_free(json_object *array, char *text)
{
	char *escaped = escape_text(text);

	json_object_array_add(array, json_object_new_string(escaped));
	free(escaped);
	free(text);
}

json_object *short_hook_record(const struct hook *hook)
{
	json_object *record = json_object_new_object();

	json_set_text(record, "kind", hook->kind);
	set_and_free(record, "handler", describe_handler(hook));
	set_and_free(record, "owner", describe_owner(first_owner(hook)));
	return record;
}

static void set_program_details(json_object *record, const struct hook *hook)
{
	json_object *links = json_object_new_array();

	vec_for_each(link, &hook->links)
		json_object_array_add(links, json_object_new_int64(*link));
	json_set_text(record, "type", hook->program_type);
	json_set_text(record, "tag", hook->tag);
	json_object_object_add(record, "links", links);
}

json_object *hook_record(const struct hook *hook)
{
	json_object *record = short_hook_record(hook),
		    *targets = json_object_new_array(),
		    *owners = json_object_new_array();

	vec_for_each(target, &hook->targets)
		append_and_free(targets, xstrdup(target->name));
	vec_for_each(owner, &hook->owners)
		append_and_free(owners, describe_owner(owner));
	set_and_free(record, "target", describe_targets(hook));
	json_object_object_add(record, "targets", targets);
	json_object_object_add(record, "owners", owners);
	if (hook->program)
		json_set_number(record, "program", hook->program);
	if (hook->tag)
		set_program_details(record, hook);
	if (first_owner(hook)->pid)
		json_set_number(record, "pid", first_owner(hook)->pid);
	return record;
}

static bool is_named(const struct report *report, const char *name)
{
	for (char *const *pattern = report->options->patterns; *pattern;
	     pattern++)
		if (!fnmatch(*pattern, name, 0))
			return true;
	return false;
}

/* A tracepoint has only a name, and a module stands for its own hooks too. */
static bool is_wanted(const struct report *report, const struct hook *hook)
{
	const struct owner *owner = first_owner(hook);

	if (!*report->options->patterns ||
	    (owner->kind == OWNER_MODULE && is_named(report, owner->name)))
		return true;
	vec_for_each(target, &hook->targets)
		if (target->address ?
			    is_selected(&report->ranges,
					(struct vp_range){ target->address,
							   1 }) :
			    is_named(report, target->name))
			return true;
	return false;
}

json_object *list_hooks(struct report *report)
{
	const struct verdict *verdict = report->verdict;
	json_object *records = json_object_new_array();

	if (why_hooks_are_incomplete(verdict))
		mark_incomplete(report, "the list is incomplete: %s.",
				why_hooks_are_incomplete(verdict));
	vec_for_each(hook, &verdict->hooks)
		if (is_wanted(report, hook))
			json_object_array_add(records, hook_record(hook));
	return records;
}

static char *owners_cell(json_object *record)
{
	size_t count = json_object_array_length(
		json_object_object_get(record, "owners"));

	return count > 1 ? xasprintf("%s and %zu more",
				     record_text(record, "owner"), count - 1) :
			   xstrdup(record_text(record, "owner"));
}

void print_hooks(FILE *out, const struct report *report, json_object *records)
{
	static const struct column columns[] = {
		{ "target", .key = "target" },	  { "kind", .key = "kind" },
		{ "handler", .key = "handler" },  { "tag", .key = "tag" },
		{ "owner", .cell = owners_cell }, {},
	};

	if (json_object_array_length(records) ||
	    !report->verdict->hooks_unknown)
		print_columns(out, report, records, columns);
}
