/* SPDX-License-Identifier: GPL-2.0-only */
/* Was the instruction at this address modified, and by what? */
#ifndef REPORT_AT_H
#define REPORT_AT_H

#include "report/report.h"

typedef VEC(u64) address_list;

/* @place is ADDRESS or SYMBOL[+OFFSET]; "-" reads one from each line of @in. */
int parse_places(const struct verdict *verdict, const char *place, FILE *in,
		 address_list *addresses);

struct at_totals {
	size_t unexplained;
	size_t unchecked;
};

struct at_totals print_answers(FILE *out, const struct report *report,
			       const address_list *addresses, bool json);

#endif
