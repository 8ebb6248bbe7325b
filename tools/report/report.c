// SPDX-License-Identifier: GPL-2.0-only
#include <fnmatch.h>

#include "report/report.h"
#include "report/source.h"

/* Sorted and apart; empty means everything. */
typedef VEC(struct vp_range) range_list;

static bool overlap(struct vp_range a, struct vp_range b)
{
	return a.start < b.start + b.size && b.start < a.start + a.size;
}

static bool matches_object(const char *pattern, const struct object *object)
{
	char *name = xstrdup(pattern);
	bool matches;

	/* As in modprobe, a dash in a module's name is an underscore. */
	for (char *dash = name; object->module && !strchr(pattern, '[') &&
				(dash = strchr(dash, '-'));)
		*dash = '_';
	matches = !fnmatch(name, object->name ?: "vmlinux", 0);
	free(name);
	return matches;
}

/* Data and freed init code have symbols too, but were never looked at. */
static bool was_considered(const struct verdict *verdict,
			   const struct object *object, u64 address)
{
	if (object_area(object, address, 1))
		return true;
	vec_for_each(gap, &verdict->gaps)
		if (in_span(address, gap->range.start, gap->range.size))
			return true;
	return false;
}

static void add_symbols(const struct verdict *verdict,
			const struct object *object, const char *pattern,
			range_list *ranges)
{
	bool is_glob = strpbrk(pattern, "*?[\\");

	vec_for_each(symbol, &object->symbols.all) {
		const struct extent *extent;

		if (is_glob ? fnmatch(pattern, symbol->name, 0) != 0 :
			      strcmp(pattern, symbol->name) != 0)
			continue;
		extent = extent_at(verdict, symbol->address);
		if (extent && was_considered(verdict, object, symbol->address))
			vec_push(ranges,
				 (struct vp_range){
					 symbol->address,
					 min_u64(symbol_end(&object->symbols,
							    symbol),
						 extent->start + extent->size) -
						 symbol->address });
	}
}

static int add_pattern(const struct verdict *verdict, const char *pattern,
		       range_list *ranges)
{
	size_t before = ranges->count;

	vec_for_each(extent, &verdict->extents)
		if (matches_object(pattern, extent->object))
			vec_push(ranges, (struct vp_range){ extent->start,
							    extent->size });
	vec_for_each(object, &verdict->objects)
		add_symbols(verdict, *object, pattern, ranges);
	if (ranges->count == before)
		return fail(
			"no live function, constant or module matches '%s'. It may be inlined, freed after boot, or in a module that is not loaded.",
			pattern);
	return 0;
}

static void merge_ranges(range_list *ranges)
{
	size_t kept = 0;

	vec_sort(ranges, compare_keys);
	vec_for_each(range, ranges) {
		struct vp_range *last = kept ? &ranges->items[kept - 1] : NULL;

		if (last && overlap(*last, *range))
			last->size =
				max_u64(last->size, range->start + range->size -
							    last->start);
		else
			ranges->items[kept++] = *range;
	}
	ranges->count = kept;
}

static bool is_selected(const range_list *ranges, struct vp_range range)
{
	size_t count = vec_count_below(ranges, range.start + range.size);

	return !ranges->count ||
	       (count && overlap(ranges->items[count - 1], range));
}

/* No filter by mechanism hides what is unexplained. */
static bool is_wanted(const struct report_options *options,
		      enum mechanism mechanism)
{
	return mechanism == MECH_UNEXPLAINED || !options->has_only ||
	       options->only[mechanism];
}

static bool is_listed(const struct report_options *options,
		      enum mechanism mechanism)
{
	return mechanism == MECH_UNEXPLAINED ||
	       (options->diff &&
		(options->has_only || !mechanisms[mechanism].on_request));
}

static void add_site(struct report *report, const struct object *object,
		     const struct site *site)
{
	struct finding finding = { site->address, object, site };
	struct total *total = &report->totals[site->mechanism];

	if (site->checked == UNCONFIRMED) {
		vec_push(&report->unconfirmed, finding);
		return;
	}
	if (!is_wanted(report->options, site->mechanism))
		return;
	total->sites++;
	total->bytes += site->changed;
	total->by_form += site->checked == BY_FORM;
	if (is_listed(report->options, site->mechanism))
		vec_push(&report->listed, finding);
}

int report_init(struct report *report, const struct verdict *verdict,
		const struct report_options *options)
{
	range_list ranges = {};
	int result = 0;

	*report = (struct report){ .verdict = verdict,
				   .options = options,
				   .sources = sources_new(verdict,
							  options->source_dir,
							  options->verbose) };
	for (char *const *pattern = options->patterns;
	     !result && pattern && *pattern; pattern++)
		result = add_pattern(verdict, *pattern, &ranges);
	merge_ranges(&ranges);

	vec_for_each(object, &verdict->objects)
		vec_for_each(site, &(*object)->sites)
			if (is_selected(&ranges,
					(struct vp_range){ site->address,
							   site->size }))
				add_site(report, *object, site);
	vec_for_each(gap, &verdict->gaps)
		if (is_selected(&ranges, gap->range))
			vec_push(&report->gaps, *gap);
	vec_sort(&report->listed, compare_keys);
	vec_sort(&report->unconfirmed, compare_keys);
	vec_free(&ranges);
	return result;
}

void report_free(struct report *report)
{
	vec_free(&report->listed);
	vec_free(&report->unconfirmed);
	vec_free(&report->gaps);
	sources_free(report->sources);
}

const char *checked_name(const struct site *site)
{
	static const char *const names[] = {
		[BY_STATE] = "state", [BY_FORM] = "form", [UNCONFIRMED] = "unconfirmed"
	};

	return site->mechanism == MECH_UNEXPLAINED ? NULL :
						     names[site->checked];
}
