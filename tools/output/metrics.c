// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <time.h>

#include "check/decisions.h"
#include "output/printers.h"
#include "util/util.h"

void begin_gauge(FILE *out, const char *name, const char *help)
{
	fprintf(out, "# HELP vmlinux_%s %s\n# TYPE vmlinux_%s gauge\n", name,
		help, name);
}

static void print_label(FILE *out, const char *name, const char *value)
{
	char *text = escape_text(value);

	fprintf(out, "%s=\"", name);
	for (const char *at = text; *at; at++) {
		if (*at == '"' || *at == '\\')
			fputc('\\', out);
		fputc(*at, out);
	}
	fputc('"', out);
	free(text);
}

void print_metric_name(FILE *out, const char *name, const char *const *labels)
{
	fprintf(out, "vmlinux_%s", name);
	for (size_t i = 0; labels[i]; i += 2) {
		fputc(i ? ',' : '{', out);
		print_label(out, labels[i], labels[i + 1]);
	}
	fputs("} ", out);
}

static void print_labelled(FILE *out, const char *name, u64 value,
			   const char *const *labels)
{
	print_metric_name(out, name, labels);
	fprintf(out, "%" PRIu64 "\n", value);
}

#define print_sample(out, name, value, ...) \
	print_labelled(out, name, value,    \
		       (const char *const[]){ __VA_ARGS__, NULL })

void print_gauge(FILE *out, const char *name, u64 value, const char *help)
{
	begin_gauge(out, name, help);
	fprintf(out, "vmlinux_%s %" PRIu64 "\n", name, value);
}

static void print_outcome(FILE *out, int status, u64 began)
{
	begin_gauge(
		out, "verdict",
		"1 for the verdict of the last check, and 0 for the others.");
	for (int each = 0; each < NR_STATUSES; each++)
		print_sample(out, "verdict", each == status, "verdict",
			     verdict_names[each]);
	print_gauge(out, "check_timestamp_seconds", time(NULL),
		    "When the last check ended, whatever its verdict.");
	begin_gauge(out, "check_duration_seconds", "How long it took.");
	fprintf(out, "vmlinux_check_duration_seconds %.3f\n",
		(double)(clock_now() - began) / SECOND);
}

static void print_identity(FILE *out, struct report *report)
{
	const struct verdict *verdict = report->verdict;
	char *fingerprint = xasprintf("%016" PRIx64,
				      fingerprint_of(report_decisions(report)));

	begin_gauge(
		out, "kernel_info",
		"The kernel, and a fingerprint of its decisions that ignores addresses.");
	print_sample(out, "kernel_info", 1, "release", verdict->release,
		     "build_id", verdict->build_id.text, "fingerprint",
		     fingerprint);
	free(fingerprint);
}

/* Zeros too, so that a series is there before its first change. */
static void print_sites(FILE *out, const struct report *report)
{
	u64 by_form = 0;

	begin_gauge(out, "patched_sites",
		    "Sites that differ from the files, and are explained.");
	for (enum mechanism mechanism = 0; mechanism < MECH_UNEXPLAINED;
	     mechanism++) {
		print_sample(out, "patched_sites",
			     report->totals[mechanism].sites, "mechanism",
			     mechanisms[mechanism].name);
		by_form += report->totals[mechanism].by_form;
	}
	print_gauge(
		out, "form_checked_sites", by_form,
		"Those of them that were checked without the kernel's state.");
	print_gauge(out, "unexplained_sites",
		    report->totals[MECH_UNEXPLAINED].sites,
		    "Sites that no mechanism explains.");
	print_gauge(out, "unchecked_places",
		    report->gaps.count + report->unconfirmed.count,
		    "Modules, ranges and sites that were left unchecked.");
}

static int by_text(const void *left, const void *right)
{
	return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static void print_hook_counts(FILE *out, const struct verdict *verdict)
{
	VEC(const char *) kinds = {};

	print_gauge(
		out, "hooks", verdict->hooks.count,
		"Probes, tracers, programs and live patches that are attached.");
	vec_for_each(hook, &verdict->hooks)
		vec_push(&kinds, hook->kind);
	vec_sort(&kinds, by_text);
	if (kinds.count)
		begin_gauge(out, "hooks_by_kind", "The same, by kind.");
	for (size_t first = 0, next = 1; first < kinds.count; next++) {
		if (next < kinds.count &&
		    !strcmp(kinds.items[first], kinds.items[next]))
			continue;
		print_sample(out, "hooks_by_kind", next - first, "kind",
			     kinds.items[first]);
		first = next;
	}
	vec_free(&kinds);
}

/* What is not known is left out: a zero would look like a check. */
static void print_addition_counts(FILE *out, const struct report *report)
{
	const struct verdict *verdict = report->verdict;
	size_t modules = 0, known = 0;

	vec_for_each(object, &verdict->objects)
		modules += (*object)->module != NULL;
	vec_for_each(taint, &verdict->taints)
		known += taint->letters != NULL;
	print_gauge(out, "modules", modules, "Loaded modules.");
	if (known == modules) {
		begin_gauge(out, "tainted_modules",
			    "Those of them that taint the kernel in this way.");
		print_sample(out, "tainted_modules",
			     count_tainted(verdict, TAINT_OUT_OF_TREE), "taint",
			     "out-of-tree");
		print_sample(out, "tainted_modules",
			     count_tainted(verdict, TAINT_UNSIGNED), "taint",
			     "unsigned");
	}
	if (!verdict->hooks_unknown)
		print_hook_counts(out, verdict);
	if (report->options->allowed && !policy_obstacle(verdict))
		print_gauge(
			out, "not_allowed", report->refusals.count,
			"Hooks and modules that are not on the allow-list.");
	if (report->options->allowed)
		print_gauge(
			out, "accepted", count_accepted(report),
			"Changes and modules that no file explains, but the allow-list accepts.");
}

void print_metrics(FILE *out, const struct report_options *options,
		   struct report *report)
{
	print_outcome(out, report ? report_status(report) : EXIT_TROUBLE,
		      options->began);
	if (!report)
		return;
	print_sites(out, report);
	if (report->verdict->pid)
		return;
	print_identity(out, report);
	print_addition_counts(out, report);
}
