// SPDX-License-Identifier: GPL-2.0-only
#include "output/names.h"
#include "output/printers.h"
#include "output/terminal.h"

static bool is_wanted(const struct report *report, const struct object *module)
{
	char *const *pattern = report->options->patterns;

	while (*pattern && !matches_object(*pattern, module))
		pattern++;
	return *pattern || !*report->options->patterns;
}

static int by_name(const void *left, const void *right)
{
	const struct provenance *a = left, *b = right;

	return strcmp(a->module->name, b->module->name);
}

static const char *taint_of(const struct verdict *verdict,
			    const struct object *module)
{
	vec_for_each(taint, &verdict->taints)
		if (taint->module == module)
			return taint->letters;
	return NULL;
}

static json_object *module_record(const struct report *report,
				  const struct provenance *origin)
{
	const struct object *module = origin->module;
	json_object *record = json_object_new_object();

	json_set_text(record, "name", module->name);
	json_set_text(record, "build_id", module->build_id.text);
	json_set_text(record, "file", module->path);
	json_set_text(record, "taint", taint_of(report->verdict, module));
	json_set_text(record, "signer", origin->signer);
	json_set_text(record, "package", origin->package);
	json_set_boolean(record, "checked",
			 was_compared_whole(report->verdict, module));
	return record;
}

json_object *list_modules(struct report *report)
{
	json_object *records = json_object_new_array();
	provenance_list origins = {};

	vec_for_each(object, &report->verdict->objects)
		if ((*object)->module && is_wanted(report, *object))
			vec_push(&origins,
				 (struct provenance){ .module = *object });
	vec_sort(&origins, by_name);
	find_provenance(&origins);
	vec_for_each(origin, &origins)
		json_object_array_add(records, module_record(report, origin));
	provenance_free(&origins);
	return records;
}

/* Enough to tell two builds apart by eye. The JSON has all of it. */
static char *short_build_id(json_object *record)
{
	return xasprintf("%.12s", record_text(record, "build_id"));
}

static char *taint_cell(json_object *record)
{
	return xstrdup(json_object_object_get(record, "taint") ?
			       record_text(record, "taint") :
			       "?");
}

void print_modules(FILE *out, const struct report *report, json_object *records)
{
	static const struct column columns[] = {
		{ "module", .key = "name" },
		{ "checked", .key = "checked" },
		{ "taint", .cell = taint_cell },
		{ "build ID", .cell = short_build_id },
		{ "signer", .key = "signer" },
		{ "package", .key = "package" },
		{ "file", .key = "file" },
		{},
	};

	print_columns(out, report, records, columns);
}
