// SPDX-License-Identifier: GPL-2.0-only
#include "output/json.h"
#include "output/printers.h"
#include "output/source.h"
#include "util/util.h"

static json_object *summary_of(const struct report *report)
{
	json_object *summary = json_object_new_object(),
		    *by_mechanism = json_object_new_object();
	json_object *sealed = report->verdict->ro_after_init.size ?
				      json_object_new_object() :
				      NULL;

	json_set_number(summary, "unexplained",
			report->totals[MECH_UNEXPLAINED].sites);
	for (enum mechanism mechanism = 0; mechanism < NR_MECHANISMS;
	     mechanism++) {
		const struct total *total = &report->totals[mechanism];
		json_object *row;

		if (!total->sites)
			continue;
		row = json_object_new_object();
		json_set_number(row, "sites", total->sites);
		json_set_number(row, "bytes", total->bytes);
		json_set_number(row, "by_form", total->by_form);
		json_object_object_add(by_mechanism, mechanisms[mechanism].name,
				       row);
	}
	json_object_object_add(summary, "mechanisms", by_mechanism);
	if (report->verdict->pid)
		json_set_number(summary, "relro_bytes",
				report->verdict->relro_size);
	if (sealed) {
		json_set_address(sealed, "address",
				 report->verdict->ro_after_init.start);
		json_set_number(sealed, "size",
				report->verdict->ro_after_init.size);
		json_object_object_add(summary, "ro_after_init", sealed);
		json_set_code_summary(summary, report->verdict);
	}
	return summary;
}

static void set_outcome(json_object *head, int status)
{
	char *date = utc_date(clock_now());

	json_set_number(head, "version", JSON_VERSION);
	json_set_text(head, "verdict", verdict_names[status]);
	json_set_text(head, "time", date);
	free(date);
}

/* Leaves the object open, inside its first array. */
static void print_head(FILE *out, const struct report *report)
{
	const struct verdict *verdict = report->verdict;
	json_object *head = json_object_new_object();
	const char *text;

	set_outcome(head, report_status(report));
	json_set_text(head, "host", verdict->host);
	json_set_text(head, "boot_id", verdict->boot_id);
	if (verdict->pid)
		json_set_number(head, "pid", verdict->pid);
	if (report->incomplete)
		json_set_text(head, "incomplete", report->incomplete);
	json_set_text(head, "release", verdict->release);
	json_set_text(head, "build_id", verdict->build_id.text);
	json_set_address(head, "slide", verdict->slide);
	if (verdict->kernel_taint)
		json_set_text(head, "taint", verdict->kernel_taint);
	if (verdict->last_unloaded)
		json_set_text(head, "last_unloaded", verdict->last_unloaded);
	json_set_crash(head, report);
	json_object_object_add(head, "summary", summary_of(report));
	text = json_object_to_json_string_ext(head, JSON_C_TO_STRING_PLAIN);
	fprintf(out, "%.*s", (int)strlen(text) - 1, text);
	json_open_array(out, "sites");
	json_object_put(head);
}

static void set_both_sides(json_object *item, const struct finding *finding)
{
	const struct site *site = finding->site;

	json_set_bytes(item, "disk",
		       object_disk(finding->object, site->address, site->size),
		       site->size);
	json_set_bytes(item, "live",
		       object_live(finding->object, site->address, site->size),
		       site->size);
}

static json_object *site_item(const struct report *report,
			      const struct finding *finding)
{
	const struct site *site = finding->site;
	json_object *item = json_place(report, site->address);

	json_set_cause(item, site);
	json_set_attached(item, report, site);
	set_both_sides(item, finding);
	json_set_rule(item, site_rule(report, finding));
	if (report->options->diff)
		json_set_source(item, report, finding->object, site->address);
	return item;
}

static json_object *gap_item(const struct report *report, const struct gap *gap)
{
	json_object *item = json_place(report, gap->range.start);

	if (!gap->range.size && gap->object)
		json_set_text(item, "module", gap->object->name);
	json_set_number(item, "size", gap->range.size);
	json_set_text(item, "mechanism", NULL);
	json_set_text(item, "reason", gap->reason);
	json_set_rule(item, gap_rule(gap));
	if (is_accepted_gap(report, gap))
		json_set_boolean(item, "accepted", true);
	if (gap->kind == GAP_FAILED)
		json_object_object_add(item, "failed",
				       json_object_new_boolean(true));
	return item;
}

static json_object *unconfirmed_item(const struct report *report,
				     const struct finding *finding)
{
	const struct site *site = finding->site;
	json_object *item = json_place(report, site->address);
	char *reason = xasprintf(
		is_unchecked_change(site) ? "a change %s" : "%s", site->detail);

	json_set_number(item, "size", site->size);
	json_set_text(item, "mechanism",
		      is_unchecked_change(site) ?
			      NULL :
			      mechanisms[site->mechanism].name);
	json_set_text(item, "reason", reason);
	json_set_boolean(item, "unconfirmed", true);
	if (is_unchecked_change(site))
		set_both_sides(item, finding);
	free(reason);
	return item;
}

static void print_unchecked(FILE *out, const struct report *report)
{
	size_t printed = 0;

	json_begin_array(out, "unchecked");
	vec_for_each(gap, &report->gaps)
		json_print_item(out, gap_item(report, gap), !printed++);
	vec_for_each(finding, &report->unconfirmed)
		json_print_item(out, unconfirmed_item(report, finding),
				!printed++);
}

void json_end_report(FILE *out)
{
	fputs("]}\n", out);
}

void json_begin_report(FILE *out, const struct report *report)
{
	print_head(out, report);
	vec_for_each(finding, &report->listed)
		json_print_item(out, site_item(report, finding),
				finding == report->listed.items);
	print_unchecked(out, report);
	if (report->options->allowed)
		json_begin_array(out, "accepted");
	vec_for_each(finding, &report->accepted)
		json_print_item(out, site_item(report, finding),
				finding == report->accepted.items);
	json_print_refusals(out, report);
}

void print_json(FILE *out, const struct report *report)
{
	json_begin_report(out, report);
	json_end_report(out);
}

void print_json_error(FILE *out, const char *message)
{
	json_object *error = json_object_new_object();

	set_outcome(error, EXIT_TROUBLE);
	json_set_text(error, "error", message);
	json_print(out, error);
	fputc('\n', out);
}
