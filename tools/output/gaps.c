// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <stdarg.h>
#include <unistd.h>

#include "output/printers.h"
#include "output/terminal.h"

#define LONGEST_REASON 2048

void mark_incomplete(struct report *report, const char *format, ...)
{
	char reason[LONGEST_REASON];
	va_list arguments;

	if (report->incomplete)
		return;
	va_start(arguments, format);
	vsnprintf(reason, sizeof(reason), format, arguments);
	va_end(arguments);
	report->incomplete = xstrdup(reason);
}

/* A gap that failed has already given its own reason. */
static void mark_missing_files(struct report *report)
{
	const struct gap *first = NULL;
	size_t count = 0;

	vec_for_each(gap, &report->gaps)
		if (outcome_of_gap(gap) && !is_accepted_gap(report, gap) &&
		    !count++)
			first = gap;
	if (!first || report->incomplete)
		return;
	if (report->verdict->pid)
		mark_incomplete(report, "%s was not compared: %s.",
				first->object->name, first->reason);
	else if (is_whole_module(first))
		mark_incomplete(
			report,
			"module %s%s was not compared, for want of its file. Give the file's folder with --module-dir.",
			first->object->name,
			count > 1 ? ", among others," : "");
	else
		mark_incomplete(
			report,
			"the snapshot lacks function pointers of %s. Take it again, and give vmlinux-snapshot the files.",
			first->object->name ?: "the kernel");
}

static const char *how_to_confirm(const struct verdict *verdict)
{
	if (verdict->pid && geteuid())
		return "Use sudo to confirm it.";
	if (!verdict->hooks_unknown)
		return "--diff shows it.";
	if (!strcmp(verdict->source, "module") && !geteuid())
		return "That needs /proc/kcore and BTF, or kernel.kptr_restrict below 2.";
	return "Use sudo to confirm it, or check a snapshot that root has taken.";
}

void mark_unconfirmed(struct report *report, const struct site *site)
{
	const struct verdict *verdict = report->verdict;
	char *name = describe_address(verdict, site->address);

	mark_incomplete(report, "a change at %s could not be judged. %s", name,
			how_to_confirm(verdict));
	free(name);
}

void judge_gaps(struct report *report)
{
	mark_missing_files(report);
	if (report->unconfirmed.count)
		mark_unconfirmed(report, report->unconfirmed.items[0].site);
	if (report->options->strict && report->gaps.count)
		mark_incomplete(report, STRICT_REASON);
}

bool is_whole_module(const struct gap *gap)
{
	const struct vp_module *module = gap->object ? gap->object->module :
						       NULL;

	return module && !memcmp(&gap->range, &module->groups[VP_TEXT],
				 sizeof(gap->range));
}

/* "module NAME: REASON", "N bytes at ADDRESS: REASON" or the reason; to free(). */
static char *describe_gap(const struct gap *gap)
{
	if (is_whole_module(gap))
		return xasprintf("module %s: %s", gap->object->name,
				 gap->reason);
	if (!gap->range.size)
		return xstrdup(gap->reason);
	return xasprintf("%" PRIu64 " bytes at 0x%" PRIx64 ": %s",
			 gap->range.size, gap->range.start, gap->reason);
}

const struct gap *gap_at(const struct verdict *verdict, u64 address)
{
	const struct extent *extent = extent_at(verdict, address);

	if (!extent)
		return NULL;
	vec_for_each(gap, &verdict->gaps)
		if (in_span(address, gap->range.start, gap->range.size) ||
		    (gap->object == extent->object &&
		     !gap->object->areas.count && is_whole_module(gap)))
			return gap;
	return NULL;
}

size_t count_compared_modules(const struct verdict *verdict)
{
	size_t count = 0;

	vec_for_each(object, &verdict->objects)
		count += (*object)->module &&
			 was_compared_whole(verdict, *object);
	return count;
}

/* Reasons come from many places, with a full stop or without. */
static int without_stop(const char *sentence)
{
	size_t length = strlen(sentence);

	return length - (length && sentence[length - 1] == '.');
}

void mark_not_compared(struct report *report, const char *name, u64 address)
{
	const struct gap *gap = gap_at(report->verdict, address);
	const char *reason =
		gap ? gap->reason :
		      "it lies in no live code or constants that have a file";
	bool needs_file = gap && is_whole_module(gap) && !gap->object->path;

	mark_incomplete(report, "'%s' was not compared: %.*s. %s", name,
			without_stop(reason), reason,
			needs_file ?
				"Give the module's folder with --module-dir." :
				"Leave it out to check the rest.");
}

bool is_whole_check(const struct gap *gap)
{
	return !gap->range.size && !is_whole_module(gap);
}

/* A reason that is about the whole check says by itself what to do. */
void mark_failure(struct report *report, const struct gap *gap)
{
	char *text = describe_gap(gap);

	mark_incomplete(report, "the check is incomplete: %.*s.%s",
			without_stop(text), text,
			is_whole_check(gap) ?
				"" :
				" Remove the cause, and check again.");
	free(text);
}

void print_gaps(FILE *out, const struct report *report, bool only_failed)
{
	vec_for_each(gap, &report->gaps) {
		char *text = describe_gap(gap);

		if (!only_failed || gap->kind == GAP_FAILED)
			print_line(out, report, YELLOW, "unchecked: %s", text);
		if (!only_failed && !is_accepted_gap(report, gap))
			print_wanted_rule(out, report, gap_rule(gap));
		free(text);
	}
}
