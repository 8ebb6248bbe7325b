/* SPDX-License-Identifier: GPL-2.0-only */
/* Was the instruction at this address modified, and by what? */
#ifndef OUTPUT_AT_H
#define OUTPUT_AT_H

#include "output/place.h"
#include "output/report.h"

/* The answers decide what counts as unexplained, and may make the report incomplete. */
void print_answers(FILE *out, struct report *report,
		   const struct places *places);

#endif
