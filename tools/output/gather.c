// SPDX-License-Identifier: GPL-2.0-only
#include "output/printers.h"
#include "output/source.h"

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

	if (site->mechanism == MECH_UNEXPLAINED &&
	    is_accepted_site(report, &finding)) {
		vec_push(&report->accepted, finding);
		return;
	}
	if (is_unchecked_change(site))
		vec_push(&report->unchecked_changes, finding);
	if (outcome_of_site(site) == VMLINUX_INCOMPLETE) {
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
	int result;

	*report = (struct report){ .verdict = verdict,
				   .options = options,
				   .sources = sources_new(
					   verdict, options->source_dir) };
	if (verdict_failure(verdict))
		mark_failure(report, verdict_failure(verdict));
	result = select_names(report, &report->ranges);
	vec_for_each(object, &verdict->objects)
		vec_for_each(site, &(*object)->sites)
			if (is_selected(&report->ranges,
					(struct vp_range){ site->address,
							   site->size }))
				add_site(report, *object, site);
	vec_for_each(gap, &verdict->gaps)
		if (gap->kind == GAP_FAILED || is_whole_check(gap) ||
		    is_selected(&report->ranges, gap->range))
			vec_push(&report->gaps, *gap);
	report->unexplained = report->totals[MECH_UNEXPLAINED].sites;
	vec_sort(&report->listed, compare_keys);
	vec_sort(&report->unconfirmed, compare_keys);
	vec_sort(&report->unchecked_changes, compare_keys);
	if (options->diff)
		index_hooks(report);
	apply_allow_list(report);
	/* --at has a scope of its own. */
	if (!options->places.count)
		judge_gaps(report);
	return result;
}

void report_free(struct report *report)
{
	vec_free(&report->listed);
	vec_free(&report->accepted);
	vec_free(&report->unconfirmed);
	vec_free(&report->unchecked_changes);
	vec_free(&report->gaps);
	vec_free(&report->attached);
	refusals_free(&report->refusals);
	vec_free(&report->ranges);
	vec_free(&report->named);
	decisions_free(&report->decisions);
	free(report->incomplete);
	sources_free(report->sources);
}
