// SPDX-License-Identifier: GPL-2.0-only
#include <fnmatch.h>

#include "output/printers.h"
#include "output/terminal.h"

static const char *const kinds[NR_CODE_KINDS] = {
	[CODE_UNOWNED] = "unexplained",	  [CODE_KERNEL] = "kernel",
	[CODE_MODULE] = "module",	  [CODE_BPF] = "bpf",
	[CODE_TRAMPOLINE] = "trampoline", [CODE_PROBE_SLOTS] = "probe-slots",
	[CODE_THUNKS] = "thunks",	  [CODE_FILLER] = "filler",
	[CODE_FIRMWARE] = "firmware",	  [CODE_UNSEEN] = "unseen",
};

static bool has_failed_gap(const struct verdict *verdict,
			   const struct code_range *range)
{
	vec_for_each(gap, &verdict->gaps)
		if (gap->kind == GAP_FAILED &&
		    ranges_overlap(gap->range,
				   (struct vp_range){ range->address,
						      range->size }))
			return true;
	return false;
}

/* Whether its contents were compared with anything. */
static bool was_checked(const struct verdict *verdict,
			const struct code_range *range)
{
	const struct extent *extent = extent_at(verdict, range->address);

	if (range->flags & CODE_APART || has_failed_gap(verdict, range))
		return false;
	if (range->kind == CODE_MODULE)
		return extent && extent->object->areas.count;
	return range->kind != CODE_UNOWNED && range->kind != CODE_BPF &&
	       range->kind != CODE_FIRMWARE && range->kind != CODE_UNSEEN;
}

/* No name hides what is unexplained. */
static bool is_wanted(const struct report *report,
		      const struct code_range *range)
{
	char *const *pattern = report->options->patterns;

	while (*pattern && fnmatch(*pattern, range->owner, 0))
		pattern++;
	return *pattern || !*report->options->patterns ||
	       range->kind == CODE_UNOWNED;
}

static json_object *code_record(const struct verdict *verdict,
				const struct code_range *range)
{
	json_object *record = json_object_new_object();
	bool has_owner = *range->owner && range->kind != CODE_UNSEEN;

	json_set_address(record, "address", range->address);
	json_set_number(record, "size", range->size);
	json_set_text(record, "kind", kinds[range->kind]);
	json_set_text(record, "owner", has_owner ? range->owner : NULL);
	json_set_boolean(record, "checked", was_checked(verdict, range));
	return record;
}

json_object *list_code(struct report *report)
{
	const struct verdict *verdict = report->verdict;
	json_object *records = json_object_new_array();

	if (verdict->why_no_code || !verdict->code.count)
		mark_incomplete(
			report,
			"cannot list the executable memory: %s. It is known to root on a kernel with BTF, to root's snapshot, and to a dump.",
			verdict->why_no_code ?: "no kernel was checked");
	vec_for_each(range, &verdict->code)
		if (range->size && is_wanted(report, range)) {
			json_object_array_add(records,
					      code_record(verdict, range));
			/* Names may have left it out of the count, but it is shown. */
			report->unexplained += range->kind == CODE_UNOWNED &&
					       !(range->flags & CODE_IN_FLUX);
		}
	return records;
}

void print_code(FILE *out, const struct report *report, json_object *records)
{
	static const struct column columns[] = {
		{ "address", .key = "address" },
		{ "size", .key = "size", .to_the_right = true },
		{ "kind", .key = "kind" },
		{ "checked", .key = "checked" },
		{ "owner", .key = "owner" },
		{},
	};

	print_columns(out, report, records, columns);
}
