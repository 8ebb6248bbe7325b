// SPDX-License-Identifier: GPL-2.0-only
#include "check/decisions.h"
#include "output/json.h"
#include "output/printers.h"
#include "output/terminal.h"
#include "util/util.h"

/* With the heading and the notes, they fill a screen. */
#define MAX_SHOWN 18

static void print_as_json(FILE *out, const struct report *report,
			  const difference_list *differences)
{
	json_begin_report(out, report);
	json_begin_array(out, "differences");
	vec_for_each(difference, differences) {
		json_object *record = json_object_new_object();

		json_set_text(record, "kind", difference->kind);
		json_set_text(record, "name", difference->name);
		json_set_text(record, "this", difference->this);
		json_set_text(record, "other", difference->other);
		json_set_number(record, "sites", difference->sites);
		json_print_item(out, record, difference == differences->items);
	}
	json_end_report(out);
}

static void print_differences(FILE *out, const struct report *report,
			      const difference_list *differences)
{
	size_t shown = report->options->diff ?
			       differences->count :
			       min_u64(differences->count, MAX_SHOWN);

	for (size_t i = 0; i < shown; i++) {
		char *text = describe_difference(&differences->items[i]);

		print_line(out, report, PLAIN, "%s", text);
		free(text);
	}
	if (shown < differences->count)
		print_line(out, report, FAINT,
			   "and %zu smaller; --diff lists all",
			   differences->count - shown);
}

/* What could differ unseen. */
struct unknowns {
	size_t features;
	size_t modules;
};

static struct unknowns unknowns_of(const struct decisions *decisions)
{
	struct unknowns unknowns = {};

	vec_for_each(decision, &decisions->all)
		unknowns.features += !decision->state;
	vec_for_each(object, &decisions->objects)
		unknowns.modules += !object->was_compared;
	return unknowns;
}

static void print_unknowns(FILE *out, const struct report *report,
			   struct unknowns unknowns, const char *path)
{
	if (unknowns.features)
		print_line(
			out, report, YELLOW,
			"unchecked: %zu of the features of %s, which only root's check or snapshot can tell",
			unknowns.features, path);
	if (unknowns.modules)
		print_line(
			out, report, YELLOW,
			"unchecked: %zu of the modules of %s; its own report says why",
			unknowns.modules, path);
}

static void print_as_text(FILE *out, const struct report *report,
			  const difference_list *differences,
			  const char *changed)
{
	const char *this = report->verdict->live_path,
		   *other = report->options->other->live_path;
	char *count = count_of(differences->count, "decision");

	if (changed)
		print_line(
			out, report, RED,
			"FAILED: no known patching explains a change in %s. Its own report says where.",
			changed);
	if (differences->count)
		print_line(out, report, BOLD, "%s -> %s: they differ in %s.",
			   this, other, count);
	else if (report->incomplete)
		print_line(out, report, YELLOW,
			   "%s and %s could not be compared in full.", this,
			   other);
	else
		print_line(out, report, changed ? PLAIN : GREEN,
			   "%s and %s have made the same decisions.", this,
			   other);
	print_differences(out, report, differences);
	free(count);
}

/* Adds the other kernel's verdict to @report. Returns the path of one that has a finding. */
static const char *judge_both(struct report *report)
{
	const struct verdict *other = report->options->other;
	const char *changed = report->unexplained ? report->verdict->live_path :
						    NULL;
	struct report theirs;

	report_init(&theirs, other, report->options);
	if (theirs.incomplete)
		mark_incomplete(report, "the check of %s is incomplete: %s",
				other->live_path, theirs.incomplete);
	if (theirs.unexplained && !changed)
		changed = other->live_path;
	report->unexplained += theirs.unexplained;
	report_free(&theirs);
	return changed;
}

void print_comparison(FILE *out, struct report *report)
{
	const struct verdict *other = report->options->other;
	const struct decisions *ours = report_decisions(report);
	const char *changed = judge_both(report);
	difference_list differences;
	struct decisions theirs;

	decisions_of(other, &theirs);
	differences = differences_of(ours, &theirs);
	report->unexplained += differences.count;
	if (report->options->strict &&
	    (unknowns_of(ours).features || unknowns_of(&theirs).features))
		mark_incomplete(report, STRICT_REASON);
	if (report->options->json) {
		print_as_json(out, report, &differences);
	} else {
		print_as_text(out, report, &differences, changed);
		print_unknowns(out, report, unknowns_of(ours),
			       report->verdict->live_path);
		print_unknowns(out, report, unknowns_of(&theirs),
			       other->live_path);
	}
	vec_free(&differences);
	decisions_free(&theirs);
}
