/* SPDX-License-Identifier: GPL-2.0-only */
/* A check in Prometheus's text format; docs/fleet.md lists the metrics. */
#ifndef OUTPUT_METRICS_H
#define OUTPUT_METRICS_H

#include "output/report.h"

/* @report is NULL for a check that could not be made. */
void print_metrics(FILE *out, const struct report_options *options,
		   struct report *report);

#endif
