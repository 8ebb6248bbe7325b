// SPDX-License-Identifier: GPL-2.0-only
#include <fnmatch.h>

#include "output/frame.h"
#include "output/names.h"
#include "output/printers.h"
#include "source/live.h"
#include "util/util.h"

static void add_symbol(struct report *report, const struct object *object,
		       const struct symbol *symbol, range_list *ranges)
{
	const struct extent *extent =
		extent_at(report->verdict, symbol->address);
	struct vp_range range = { symbol->address, 1 };

	/* Data and freed init code have symbols too, but are never looked at. */
	if (!extent || (!object_was_compared(object, range) &&
			!gap_at(report->verdict, range.start)))
		return;
	range.size = min_u64(symbol_end(&object->symbols, symbol),
			     extent->start + extent->size) -
		     range.start;
	if (!object_was_compared(object, range))
		mark_not_compared(report, symbol->name, range.start);
	vec_push(ranges, range);
}

static void add_symbols(struct report *report, const struct object *object,
			const char *pattern, range_list *ranges)
{
	bool is_glob = strpbrk(pattern, "*?[\\");

	vec_for_each(symbol, &object->symbols.all)
		if (is_glob ? !fnmatch(pattern, symbol->name, 0) :
			      is_made_from(symbol->name, pattern))
			add_symbol(report, object, symbol, ranges);
}

static void add_objects(struct report *report, const char *pattern,
			range_list *ranges)
{
	vec_for_each(extent, &report->verdict->extents) {
		const struct object *object = extent->object;

		if (!matches_object(pattern, object))
			continue;
		if (!object->areas.count)
			mark_not_compared(report, object->name ?: "vmlinux",
					  extent->start);
		vec_push(ranges,
			 (struct vp_range){ extent->start, extent->size });
	}
}

/* "MODULE:FUNCTION"; either half can be a glob. */
static void add_qualified(struct report *report, const char *pattern,
			  range_list *ranges)
{
	char *function = xstrdup(pattern), *module = strsep(&function, ":");

	vec_for_each(object, &report->verdict->objects)
		if (function && matches_object(module, *object))
			add_symbols(report, *object, function, ranges);
	free(module);
}

/* A tracepoint's key also goes by the tracepoint's name, and a module's without it. */
static bool is_called(const struct decision *decision, const char *pattern)
{
	const char *kind = control_names[decision->kind];
	char *name = xstrdup(decision->name), *module = strstr(name, " [");
	bool matches;

	if (starts_with(pattern, kind) && pattern[strlen(kind)] == ':')
		pattern += strlen(kind) + 1;
	if (module)
		*module = '\0';
	matches = !strcmp(pattern, decision->name) || !strcmp(pattern, name) ||
		  !fnmatch(pattern, name, 0) ||
		  (starts_with(name, "tracepoint ") &&
		   !fnmatch(pattern, strchr(name, ' ') + 1, 0));
	free(name);
	return matches;
}

static void add_decisions(struct report *report, const char *pattern,
			  range_list *ranges)
{
	vec_for_each(decision, &report_decisions(report)->all) {
		if (!is_called(decision, pattern))
			continue;
		vec_push(&report->named, decision);
		vec_for_each(site, &decision->sites)
			vec_push(ranges, (struct vp_range){ *site, 1 });
	}
}

static int add_pattern(struct report *report, const char *pattern,
		       range_list *ranges)
{
	size_t before = ranges->count;
	char *hint;

	add_objects(report, pattern, ranges);
	vec_for_each(object, &report->verdict->objects)
		add_symbols(report, *object, pattern, ranges);
	add_qualified(report, pattern, ranges);
	if (ranges->count == before)
		add_decisions(report, pattern, ranges);
	if (ranges->count > before)
		return 0;
	hint = suggest_names(report->verdict, pattern);
	set_error(
		"no live function, constant or module matches '%s'.%s It may be inlined, freed after boot, or in a module that is not loaded; /proc/kallsyms has the live names.",
		pattern, hint);
	free(hint);
	return -1;
}

int select_names(struct report *report, range_list *ranges)
{
	for (char *const *pattern = report->options->patterns;
	     pattern && *pattern; pattern++)
		if (add_pattern(report, *pattern, ranges))
			return -1;
	merge_ranges(ranges);
	return 0;
}

/* False if it stands for anything but functions that can be compared. */
static bool add_functions(const struct verdict *verdict, const char *name,
			  range_list *scope)
{
	size_t before = scope->count;

	if (strpbrk(name, "*?[\\:"))
		return false;
	vec_for_each(entry, &verdict->objects) {
		const struct symbols *symbols = &(*entry)->symbols;

		if (matches_object(name, *entry))
			return false;
		vec_for_each(symbol, &symbols->all)
			if (is_made_from(symbol->name, name))
				vec_push(scope,
					 (struct vp_range){
						 symbol->address,
						 symbol_end(symbols, symbol) -
							 symbol->address });
	}
	return scope->count > before;
}

static bool add_places(const struct verdict *verdict, const char *argument,
		       range_list *scope)
{
	struct places places = {};
	bool is_found = strcmp(argument, "-") != 0 &&
			!read_places(&places, verdict, argument, NULL);

	vec_for_each(place, &places.all)
		vec_push(scope, (struct vp_range){ place->address, 1 });
	places_free(&places);
	return is_found;
}

static bool lies_in_code(const struct verdict *verdict, struct vp_range range)
{
	const struct extent *extent = extent_at(verdict, range.start);
	const struct area *area =
		extent ? object_area(extent->object, range.start, range.size) :
			 NULL;

	return area && area->code;
}

range_list find_scope(const struct verdict *verdict, const void *report_options)
{
	const struct report_options *options = report_options;
	range_list scope = {};
	bool is_code = true;

	/* The symbols of a module without a file come later. */
	vec_for_each(object, &verdict->objects)
		is_code &= !!(*object)->path;
	for (char *const *name = options->patterns; *name; name++)
		is_code = is_code && add_functions(verdict, *name, &scope);
	vec_for_each(argument, &options->places)
		is_code = is_code && add_places(verdict, *argument, &scope);
	vec_for_each(range, &scope)
		is_code = is_code && lies_in_code(verdict, *range);
	if (!is_code)
		vec_free(&scope);
	return scope;
}

bool is_selected(const range_list *ranges, struct vp_range range)
{
	size_t count = vec_count_below(ranges, range.start + range.size);

	return !ranges->count ||
	       (count && ranges_overlap(ranges->items[count - 1], range));
}
