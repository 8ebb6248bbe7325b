/* SPDX-License-Identifier: GPL-2.0-only */
/* What was not compared, and when that forbids a pass. */
#ifndef OUTPUT_GAPS_H
#define OUTPUT_GAPS_H

#include "output/report.h"

#define STRICT_REASON \
	"something was left unchecked, which --strict does not allow. The report says what."

/* Forbids status 0. Only the first reason is kept. */
PRINTF_LIKE(2)
void mark_incomplete(struct report *report, const char *format, ...);
/* The same, for something that the user asked about, which lies at @address. */
void mark_not_compared(struct report *report, const char *name, u64 address);
/* The same, for a gap that failed. */
void mark_failure(struct report *report, const struct gap *gap);
/* The same, for a change that may be right or wrong. */
void mark_unconfirmed(struct report *report, const struct site *site);
/* The same, if the report's scope has a gap that some reader could close; under --strict, any. */
void judge_gaps(struct report *report);

/* The gap that holds @address, or that stands for its whole object; or NULL. */
const struct gap *gap_at(const struct verdict *verdict, u64 address);
bool is_whole_check(const struct gap *gap);
bool is_whole_module(const struct gap *gap);
size_t count_compared_modules(const struct verdict *verdict);

void print_gaps(FILE *out, const struct report *report, bool only_failed);

#endif
