/* SPDX-License-Identifier: GPL-2.0-only */
/* Makes full checks on a thread of its own, so that events need not wait for them. */
#ifndef WATCH_CHECKER_H
#define WATCH_CHECKER_H

#include <pthread.h>

#include "check/verify.h"
#include "watch/scan.h"

struct checker {
	struct verify_options verify;
	struct report_options report;
	int fd; /* an eventfd, which can be read once a check is done */
	bool is_busy;
	pthread_t thread;
	struct survey survey;
};

void checker_start(struct checker *checker);
/* Waits for the check, and hands over its survey. */
struct survey checker_finish(struct checker *checker);

#endif
