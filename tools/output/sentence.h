/* SPDX-License-Identifier: GPL-2.0-only */
/* The verdict in words that need no manual. */
#ifndef OUTPUT_SENTENCE_H
#define OUTPUT_SENTENCE_H

#include "output/report.h"

/* What was found, in what, from which source, and what was left out. */
void print_sentence(FILE *out, const struct report *report);

#endif
