// SPDX-License-Identifier: GPL-2.0-only
#include <sys/eventfd.h>

#include "output/printers.h"
#include "util/util.h"
#include "watch/scan.h"

static int survey_verdict(struct survey *survey, const struct verdict *verdict,
			  const struct report_options *options)
{
	struct report report;
	int result = report_init(&report, verdict, options);

	if (!result) {
		survey_fill(survey, &report);
		survey->metrics_failed = !save_metrics(options, &report);
	}
	report_free(&report);
	return result;
}

static int need_running(const struct live *live)
{
	return live->running ?
		       0 :
		       fail("%s cannot change, so there is nothing to watch. Leave out --live or --watch.",
			    live->path);
}

static struct survey check_now(struct checker *checker)
{
	struct survey survey = { .began = clock_now() };
	struct verification run;

	checker->report.began = survey.began;
	if (verify_kernel(&checker->verify, &run) ||
	    need_running(&run.subject.live) ||
	    survey_verdict(&survey, &run.verdict, &checker->report)) {
		survey_fail(&survey, last_error());
		save_metrics(&checker->report, NULL);
	}
	survey.source_failed = run.subject.live.failure;
	verification_free(&run);
	return survey;
}

static void *run_check(void *context)
{
	struct checker *checker = context;

	checker->survey = check_now(checker);
	eventfd_write(checker->fd, 1);
	return NULL;
}

void checker_start(struct checker *checker)
{
	checker->is_busy = true;
	if (!pthread_create(&checker->thread, NULL, run_check, checker))
		return;
	checker->thread = pthread_self();
	run_check(checker);
}

struct survey checker_finish(struct checker *checker)
{
	eventfd_t count;

	eventfd_read(checker->fd, &count);
	if (!pthread_equal(checker->thread, pthread_self()))
		pthread_join(checker->thread, NULL);
	checker->is_busy = false;
	return checker->survey;
}
