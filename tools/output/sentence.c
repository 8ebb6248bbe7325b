// SPDX-License-Identifier: GPL-2.0-only
/* The first two lines of a report: the verdict, and what it leaves out. */
#include "output/printers.h"
#include "output/terminal.h"
#include "util/util.h"

static const char *source_words(const struct verdict *verdict)
{
	if (!strcmp(verdict->source, "dump"))
		return "in the memory dump";
	if (!strcmp(verdict->source, "snapshot"))
		return "in the snapshot";
	return strcmp(verdict->source, "copy") ? "read live from" :
						 "in the copy";
}

static char *describe_subject(const struct report *report)
{
	const struct verdict *verdict = report->verdict;
	const char *part = *report->options->patterns ? "the named code of " :
							"";
	size_t compared = count_compared_modules(verdict);
	char *modules, *text;

	if (verdict->pid)
		return xasprintf("%s%s", part, verdict->live_path);
	modules = count_of(compared, "module");
	text = xasprintf("%sLinux %s%s%s, %s %s", part, verdict->release,
			 compared ? " and " : "", compared ? modules : "",
			 source_words(verdict), verdict->live_path);
	free(modules);
	return text;
}

static void append(char **list, char *item)
{
	char *longer = xasprintf("%s, %s", *list, item);

	free(*list);
	free(item);
	*list = longer;
}

static char *describe_left_out(const struct report *report,
			       bool follows_checked)
{
	size_t modules = 0, others = 0;
	const char *beside_pointers =
		follows_checked ?
			"other variables, BPF code" :
			"variables other than function pointers, BPF code";
	char *list = xstrdup(report->verdict->pointers_checked ?
				     beside_pointers :
				     "variables");

	vec_for_each(gap, &report->gaps)
		*(is_whole_module(gap) ? &modules : &others) += 1;
	if (modules)
		append(&list, count_of(modules, "module"));
	if (others)
		append(&list, count_of(others, "other part"));
	if (report->unconfirmed.count)
		append(&list, count_of(report->unconfirmed.count, "site"));
	return list;
}

static void print_finding(FILE *out, const struct report *report,
			  const char *subject)
{
	u64 found = report->totals[MECH_UNEXPLAINED].sites;
	char *places = count_of(found, "place");

	if (found)
		print_line(out, report, RED,
			   "FAILED: no known patching explains %s in %s.",
			   places, subject);
	else if (report->incomplete)
		print_line(
			out, report, YELLOW,
			"INCOMPLETE: there is no verdict on %s, as not all of it could be checked.",
			subject);
	else if (report->refusals.count)
		print_line(
			out, report, RED,
			"NOT ALLOWED: all is explained in %s, but the allow-list lacks %zu of its hooks and modules.",
			subject, report->refusals.count);
	else
		print_line(out, report,
			   report->verdict->has_crashed ? YELLOW : GREEN,
			   "%s every %s is explained%s in %s.",
			   report->verdict->has_crashed ? "CRASHED, though" :
							  "OK:",
			   report->verdict->since_path ?
				   "change since the snapshot" :
				   "changed byte",
			   count_accepted(report) ?
				   ", or accepted by the allow-list," :
				   "",
			   subject);
	free(places);
}

void print_sentence(FILE *out, const struct report *report)
{
	char *subject = describe_subject(report);
	char *checked = describe_code_checked(report);
	char *left_out = describe_left_out(report, *checked);

	print_finding(out, report, subject);
	print_line(out, report, PLAIN, "%sLeft out: %s%s.", checked, left_out,
		   report->gaps.count || report->unconfirmed.count ?
			   " (see below)" :
			   "");
	free(subject);
	free(checked);
	free(left_out);
}
