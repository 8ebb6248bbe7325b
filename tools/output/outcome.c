// SPDX-License-Identifier: GPL-2.0-only
#include "output/printers.h"
#include "output/terminal.h"
#include "shared/program.h"

static int exit_status(const struct report *report)
{
	int status = report_status(report);

	if (status == EXIT_TROUBLE) {
		fflush(stdout);
		complain("%s", report->incomplete);
	}
	return status;
}

static int answer_places(struct report *report)
{
	struct places places = {};
	int result = 0;

	vec_for_each(argument, &report->options->places)
		result = result ?:
				  read_places(&places, report->verdict,
					      *argument, stdin);
	if (!result) {
		print_answers(stdout, report, &places);
		fflush(stdout);
		vec_for_each(remark, &places.remarks)
			complain("%s", *remark);
		result = exit_status(report);
	}
	places_free(&places);
	return result;
}

/* For output that has no room for them, so that status 1 is no riddle. */
static void mention_unexplained(const struct report *report)
{
	if (!report->unexplained || report->options->json)
		return;
	fflush(stdout);
	complain("something is unexplained. The plain report says what.");
}

static void print_text(FILE *out, const struct report *report)
{
	print_summary(out, report);
	if (report->options->diff)
		print_diff(out, report);
}

static bool wants_pager(const struct report_options *options)
{
	return options->on_terminal && !options->no_pager && !options->json &&
	       (options->diff || options->list || options->dmesg);
}

static int print_report(struct report *report)
{
	const struct report_options *options = report->options;
	FILE *out = pager_open(wants_pager(options));
	int result = 0;

	if (options->learn)
		result = print_learnt(out, report);
	else if (options->dmesg)
		result = print_log(out, report->verdict);
	else if (options->list)
		print_list(out, report);
	else if (options->metrics)
		print_metrics(out, options, report);
	else if (options->json)
		print_json(out, report);
	else
		print_text(out, report);
	if (options->list && !options->json)
		print_refusals(out, report);
	if (pager_close(out) || result)
		return -1;
	if (options->learn || options->dmesg || options->list ||
	    options->metrics)
		mention_unexplained(report);
	return exit_status(report);
}

static int compare_with_other(struct report *report)
{
	print_comparison(stdout, report);
	return exit_status(report);
}

int report_verdict(const struct verdict *verdict,
		   const struct report_options *options)
{
	struct report report;
	int status = report_init(&report, verdict, options);

	if (!status && options->other)
		status = compare_with_other(&report);
	else if (!status)
		status = options->places.count ? answer_places(&report) :
						 print_report(&report);
	if (status >= 0 && !save_metrics(options, &report) &&
	    status != EXIT_UNEXPLAINED)
		status = EXIT_TROUBLE;
	report_free(&report);
	return status;
}
