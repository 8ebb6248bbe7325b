/* SPDX-License-Identifier: GPL-2.0-only */
/* Picks from a verdict what the user asked about. */
#ifndef OUTPUT_GATHER_H
#define OUTPUT_GATHER_H

#include "output/report.h"

/* Fails if a pattern matches nothing. Free @report whatever the result. */
int report_init(struct report *report, const struct verdict *verdict,
		const struct report_options *options);
void report_free(struct report *report);

#endif
