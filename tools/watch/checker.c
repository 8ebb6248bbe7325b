// SPDX-License-Identifier: GPL-2.0-only
#include <sys/eventfd.h>

#include "output/printers.h"
#include "util/util.h"
#include "watch/scan.h"

static int scan_verdict(struct scan *scan, const struct verdict *verdict,
			const struct report_options *options)
{
	struct report report;
	int result = report_init(&report, verdict, options);

	if (!result) {
		scan_fill(scan, &report);
		scan->metrics_failed = !save_metrics(options, &report);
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

static struct scan check_now(struct checker *checker)
{
	struct scan scan = { .began = clock_now() };
	struct verification run;

	checker->report.began = scan.began;
	if (verify_kernel(&checker->verify, &run) ||
	    need_running(&run.subject.live) ||
	    scan_verdict(&scan, &run.verdict, &checker->report)) {
		scan_fail(&scan, last_error());
		save_metrics(&checker->report, NULL);
	}
	scan.source_failed = run.subject.live.failure;
	verification_free(&run);
	return scan;
}

static void *run_check(void *context)
{
	struct checker *checker = context;

	checker->scan = check_now(checker);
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

struct scan checker_finish(struct checker *checker)
{
	eventfd_t count;

	eventfd_read(checker->fd, &count);
	if (!pthread_equal(checker->thread, pthread_self()))
		pthread_join(checker->thread, NULL);
	checker->is_busy = false;
	return checker->scan;
}
