// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>

#include "output/printers.h"
#include "output/terminal.h"
#include "util/util.h"

/* More would push the table off the screen; --diff and --json have them all. */
#define MAX_UNEXPLAINED 8
#define MAX_CHANGES 4
#define MAX_BYTES_SHOWN 8

static void print_heading(FILE *out, const struct report *report)
{
	const struct verdict *verdict = report->verdict;
	bool is_dump = verdict->source && !strcmp(verdict->source, "dump");

	if (verdict->release)
		print_line(out, report, BOLD,
			   "Linux %s, slide %#" PRIx64
			   ", and %zu of its %zu modules",
			   verdict->release, verdict->slide,
			   count_compared_modules(verdict),
			   verdict->objects.count - 1);
	if (verdict->pid) {
		print_line(out, report, BOLD, "%s against its files",
			   verdict->live_path);
		return;
	}
	print_line(out, report, PLAIN, "%s%s against %s",
		   is_dump ? "the dump " : "", verdict->live_path,
		   verdict->since_path			   ?:
			   verdict->objects.items[0]->path ?:
							     "its files");
}

static void print_alarm_row(FILE *out, const struct report *report)
{
	const struct total *total = &report->totals[MECH_UNEXPLAINED];
	bool is_open = !total->sites && report->incomplete;
	enum colour colour = total->sites ? RED : is_open ? YELLOW : GREEN;

	print_line(out, report, colour, "%-14s %7" PRIu64 " %8" PRIu64 "%s",
		   mechanisms[MECH_UNEXPLAINED].name, total->sites,
		   total->bytes,
		   is_open ? "          so far: the check is incomplete" : "");
}

static void print_table(FILE *out, const struct report *report)
{
	print_line(out, report, BOLD, "%-14s %7s %8s %7s", "mechanism", "sites",
		   "bytes", "by form");
	for (enum mechanism mechanism = 0; mechanism < NR_MECHANISMS;
	     mechanism++) {
		const struct total *total = &report->totals[mechanism];

		if (mechanism == MECH_UNEXPLAINED)
			print_alarm_row(out, report);
		else if (total->sites)
			print_line(out, report, PLAIN,
				   "%-14s %7" PRIu64 " %8" PRIu64 " %7" PRIu64
				   "  %s",
				   mechanisms[mechanism].name, total->sites,
				   total->bytes, total->by_form,
				   mechanisms[mechanism].meaning);
	}
	if (is_whole_kernel(report))
		print_line(
			out, report, PLAIN,
			"ro_after_init: %" PRIu64
			" bytes of variables set at boot, which no file predicts",
			report->verdict->ro_after_init.size);
	print_code_unchecked(out, report);
	if (report->verdict->relro_size && !*report->options->patterns)
		print_line(
			out, report, PLAIN,
			"relro: %" PRIu64
			" bytes that the loader fills in, such as the GOT, are not compared",
			report->verdict->relro_size);
}

static void print_unexplained_site(FILE *out, const struct report *report,
				   const struct finding *finding)
{
	const struct site *site = finding->site;
	size_t size = min_u64(site->size, MAX_BYTES_SHOWN);
	char *name = describe_address(report->verdict, site->address);
	char *disk = hex_string(
		object_disk(finding->object, site->address, size), size);
	char *live = hex_string(
		object_live(finding->object, site->address, size), size);

	print_line(out, report, RED,
		   "unexplained: 0x%" PRIx64 " %s: %s -> %s%s (%s)",
		   site->address, name, disk, live,
		   size < site->size ? "..." : "", site->detail);
	print_wanted_rule(out, report, site_rule(report, finding));
	free(name);
	free(disk);
	free(live);
}

static void print_unexplained(FILE *out, const struct report *report)
{
	size_t shown = 0, count = report->totals[MECH_UNEXPLAINED].sites;

	vec_for_each(finding, &report->listed)
		if (finding->site->mechanism == MECH_UNEXPLAINED &&
		    shown++ < MAX_UNEXPLAINED)
			print_unexplained_site(out, report, finding);
	if (count > MAX_UNEXPLAINED)
		print_line(
			out, report, RED,
			"unexplained: %zu more; --diff --only unexplained lists all",
			count - MAX_UNEXPLAINED);
	else if (count && !report->options->diff)
		print_line(out, report, FAINT,
			   "--diff --only unexplained shows the instructions.");
}

/* With --diff they have all been listed already. */
static void print_unchecked_changes(FILE *out, const struct report *report)
{
	size_t count = report->unchecked_changes.count;

	if (report->options->diff)
		return;
	for (size_t i = 0; i < min_u64(count, MAX_CHANGES); i++) {
		struct finding finding = report->unchecked_changes.items[i];
		struct site start = *finding.site;

		start.size = min_u64(start.size, MAX_BYTES_SHOWN);
		finding.site = &start;
		print_hunk(out, report, &finding);
	}
	if (count > MAX_CHANGES)
		print_line(out, report, YELLOW,
			   "unchecked: %zu more changes; --diff lists all",
			   count - MAX_CHANGES);
}

static void print_unconfirmed(FILE *out, const struct report *report)
{
	const struct site *first[NR_MECHANISMS] = {};
	size_t counts[NR_MECHANISMS] = {};

	vec_for_each(finding, &report->unconfirmed)
		if (!counts[finding->site->mechanism]++)
			first[finding->site->mechanism] = finding->site;
	for (enum mechanism mechanism = 0; mechanism < NR_MECHANISMS;
	     mechanism++)
		if (first[mechanism] && mechanism == MECH_UNEXPLAINED)
			print_line(
				out, report, YELLOW,
				"unchecked: %zu changed sites, such as one %s",
				counts[mechanism], first[mechanism]->detail);
		else if (first[mechanism])
			print_line(
				out, report, YELLOW,
				"unchecked: %zu %s sites lead into nameless memory; root can confirm them",
				counts[mechanism], mechanisms[mechanism].name);
}

/* Their sites may all be as on disk, and the table empty. */
static void print_named_decisions(FILE *out, const struct report *report)
{
	vec_for_each(named, &report->named) {
		const struct decision *decision = *named;
		char *sites = count_of(decision->sites.count, "site");

		print_line(out, report, PLAIN, "%s %s %s %s, with %s",
			   control_names[decision->kind], decision->name,
			   decision->kind == CONTROL_CALL ? "calls" : "is",
			   decision->state ?: "unknown", sites);
		free(sites);
	}
}

void print_summary(FILE *out, const struct report *report)
{
	print_sentence(out, report);
	print_crash(out, report);
	print_unexplained(out, report);
	print_refusals(out, report);
	if (report->unexplained || report->refusals.count)
		print_context(out, report);
	print_heading(out, report);
	print_table(out, report);
	print_named_decisions(out, report);
	print_additions(out, report);
	print_gaps(out, report, false);
	print_unconfirmed(out, report);
	print_unchecked_changes(out, report);
}
