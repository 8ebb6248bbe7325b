/* SPDX-License-Identifier: GPL-2.0-only */
/* --metrics-file: a collector sees the old metrics or the new ones, and never a part. */
#ifndef OUTPUT_METRICS_FILE_H
#define OUTPUT_METRICS_FILE_H

#include "output/report.h"

/*
 * Does nothing without the option. @report is as for print_metrics(). It complains of a
 * failure itself and returns false, since the check has its own outcome to report.
 */
bool save_metrics(const struct report_options *options, struct report *report);
/* Removes an earlier run's metrics, where no new ones can be written. It needs no memory. */
void withdraw_metrics(const char *path);

#endif
