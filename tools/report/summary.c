// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>

#include "report/colour.h"
#include "util/text.h"

/* More would push the table off the screen; --diff and --json have them all. */
#define MAX_UNEXPLAINED 8
#define MAX_BYTES_SHOWN 8

static void print_heading(FILE *out, const struct report *report)
{
	const struct verdict *verdict = report->verdict;
	size_t compared = 0;

	vec_for_each(object, &verdict->objects)
		compared += (*object)->module && (*object)->areas.count;
	if (verdict->release)
		print_line(out, report, BOLD,
			   "Linux %s, slide %#" PRIx64
			   ", and %zu of its %zu modules",
			   verdict->release, verdict->slide, compared,
			   verdict->objects.count - 1);
	if (verdict->pid) {
		print_line(out, report, BOLD, "%s against its files",
			   verdict->live_path);
		return;
	}
	print_line(out, report, PLAIN, "%s against %s", verdict->live_path,
		   verdict->since_path			   ?:
			   verdict->objects.items[0]->path ?:
							     "its files");
}

static void print_table(FILE *out, const struct report *report)
{
	print_line(out, report, BOLD, "%-14s %7s %8s %7s", "mechanism", "sites",
		   "bytes", "by form");
	for (enum mechanism mechanism = 0; mechanism < NR_MECHANISMS;
	     mechanism++) {
		const struct total *total = &report->totals[mechanism];
		bool is_alarm = mechanism == MECH_UNEXPLAINED;

		if (is_alarm)
			print_line(out, report, total->sites ? RED : GREEN,
				   "%-14s %7" PRIu64 " %8" PRIu64,
				   mechanisms[mechanism].name, total->sites,
				   total->bytes);
		else if (total->sites)
			print_line(out, report, PLAIN,
				   "%-14s %7" PRIu64 " %8" PRIu64 " %7" PRIu64
				   "  %s",
				   mechanisms[mechanism].name, total->sites,
				   total->bytes, total->by_form,
				   mechanisms[mechanism].meaning);
	}
	if (report->verdict->ro_after_init.size && !*report->options->patterns)
		print_line(
			out, report, PLAIN,
			"ro_after_init: %" PRIu64
			" bytes of variables set at boot, which no file predicts",
			report->verdict->ro_after_init.size);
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
}

static void print_gaps(FILE *out, const struct report *report)
{
	vec_for_each(gap, &report->gaps) {
		const struct vp_module *module =
			gap->object ? gap->object->module : NULL;

		if (module && !memcmp(&gap->range, &module->groups[VP_TEXT],
				      sizeof(gap->range)))
			print_line(out, report, YELLOW,
				   "unchecked: module %s: %s", module->name,
				   gap->reason);
		else
			print_line(out, report, YELLOW,
				   "unchecked: %" PRIu64 " bytes at 0x%" PRIx64
				   ": %s",
				   gap->range.size, gap->range.start,
				   gap->reason);
	}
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

void print_summary(FILE *out, const struct report *report)
{
	print_heading(out, report);
	print_table(out, report);
	print_gaps(out, report);
	print_unconfirmed(out, report);
	print_unexplained(out, report);
}
