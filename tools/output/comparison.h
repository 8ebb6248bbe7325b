/* SPDX-License-Identifier: GPL-2.0-only */
/* --compare: how two kernels of one build differ, by decision. */
#ifndef OUTPUT_COMPARISON_H
#define OUTPUT_COMPARISON_H

#include "output/report.h"

/* A difference, or a finding in either kernel, counts as unexplained in @report. */
void print_comparison(FILE *out, struct report *report);

#endif
