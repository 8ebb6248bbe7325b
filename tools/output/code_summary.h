/* SPDX-License-Identifier: GPL-2.0-only */
/* How far a check went beyond the files' code and constants. */
#ifndef OUTPUT_CODE_SUMMARY_H
#define OUTPUT_CODE_SUMMARY_H

#include "output/report.h"
#include "util/json.h"

/* Not a process, and not just some functions. */
bool is_whole_kernel(const struct report *report);
/* A sentence and a space, or an empty string; to free. */
char *describe_code_checked(const struct report *report);
void print_code_unchecked(FILE *out, const struct report *report);
void json_set_code_summary(json_object *summary, const struct verdict *verdict);

#endif
