/* SPDX-License-Identifier: GPL-2.0-only */
/* Prints what was asked of a verdict, and works out the exit status. */
#ifndef OUTPUT_OUTCOME_H
#define OUTPUT_OUTCOME_H

#include "output/report.h"

/* Returns the exit status, or -1 with an error. */
int report_verdict(const struct verdict *verdict,
		   const struct report_options *options);

#endif
