/* SPDX-License-Identifier: GPL-2.0-only */
/* One line of a text report. */
#ifndef OUTPUT_COLOUR_H
#define OUTPUT_COLOUR_H

#include "output/report.h"

enum colour {
	PLAIN = 0,
	BOLD = 1,
	FAINT = 2,
	RED = 31,
	GREEN = 32,
	YELLOW = 33,
	CYAN = 36
};

bool wants_colour(FILE *out);
/* For getopt()'s --color, --color=WHEN and --color WHEN. */
int parse_colour(char *const *argv, bool *colour);
/* All escape the text, and end the line. put_line() joins strings, faster than a format. */
void put_parts(FILE *out, const struct report *report, enum colour colour,
	       const char *const *parts);
#define put_line(out, report, colour, ...) \
	put_parts(out, report, colour,     \
		  (const char *const[]){ __VA_ARGS__, NULL })
PRINTF_LIKE(4)
void print_line(FILE *out, const struct report *report, enum colour colour,
		const char *format, ...);

#endif
