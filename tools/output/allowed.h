/* SPDX-License-Identifier: GPL-2.0-only */
/* What --allow and --learn print. */
#ifndef OUTPUT_ALLOWED_H
#define OUTPUT_ALLOWED_H

#include "output/report.h"

/* These three do nothing without --allow. The first fills in the report's @refusals. */
void apply_allow_list(struct report *report);
void print_refusals(FILE *out, const struct report *report);
void json_print_refusals(FILE *out, const struct report *report);

/* An allow-list that the verdict passes. Prints nothing if it fails. */
int print_learnt(FILE *out, const struct report *report);

#endif
