// SPDX-License-Identifier: GPL-2.0-only
/* Compares the live kernel with its files, and explains every patched byte. */
#include <signal.h>

#include "check/verify.h"
#include "output/json.h"
#include "output/printers.h"
#include "process/pid.h"
#include "shared/program.h"
#include "util/util.h"
#include "verify/options.h"
#include "watch/watch.h"

static int run_on_process(const struct options *options)
{
	struct verdict verdict;
	int status =
		verify_process(options->pid, &options->verify, &verdict, complain) ?:
			report_verdict(&verdict, &options->report);

	verdict_free(&verdict);
	return status;
}

static int report_beside_other(const struct options *options,
			       const struct verdict *verdict)
{
	struct verify_options verify = options->verify;
	struct report_options report = options->report;
	struct verification other;
	int status;

	verify.live = options->compare;
	verify.same_build_as = verdict;
	report.other = &other.verdict;
	status = verify_kernel(&verify, &other) ?:
			 report_verdict(verdict, &report);
	verification_free(&other);
	return status;
}

static int run_on_kernel(const struct options *options)
{
	struct verification run;
	int status = verify_kernel(&options->verify, &run);

	if (!status)
		status = options->compare ?
				 report_beside_other(options, &run.verdict) :
				 report_verdict(&run.verdict, &options->report);
	verification_free(&run);
	return status;
}

static int run(const struct options *options)
{
	if (options->watch)
		return watch_kernel(&options->verify, &options->report,
				    options->interval);
	return options->pid ? run_on_process(options) : run_on_kernel(options);
}

/* Whoever reads our output must not go on believing the last verdict. */
static void report_failure(const struct report_options *options)
{
	char *error = xstrdup(last_error());

	if (options->json)
		print_json_error(stdout, error);
	else if (options->metrics)
		print_metrics(stdout, options, NULL);
	save_metrics(options, NULL);
	set_error("%s", error);
	free(error);
}

/* A closed pipe ends us quietly, but only once the metrics are written. */
static void hold_sigpipe(bool hold)
{
	sigset_t pipe;

	sigemptyset(&pipe);
	sigaddset(&pipe, SIGPIPE);
	sigprocmask(hold ? SIG_BLOCK : SIG_UNBLOCK, &pipe, NULL);
}

int main(int argc, char **argv)
{
	struct options options = { .report.began = clock_now() };
	int status;

	program_start();
	signal(SIGPIPE, SIG_DFL);
	status = parse_options(argc, argv, &options);
	guard_metrics(options.report.metrics_file);
	hold_sigpipe(options.report.metrics_file && !options.watch);
	status = status ?: check_options(&options) ?: run(&options);
	if (status < 0)
		report_failure(&options.report);
	guard_metrics(NULL);
	hold_sigpipe(false);
	if (fflush(stdout) || ferror(stdout))
		status = fail(
			"cannot write the report: %m. Send it somewhere else.");
	if (status < 0)
		complain("%s", last_error());
	allow_list_free(&options.allowed);
	vec_free(&options.allow);
	vec_free(&options.report.places);
	return status < 0 ? EXIT_TROUBLE : status;
}
