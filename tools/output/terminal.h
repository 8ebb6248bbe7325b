/* SPDX-License-Identifier: GPL-2.0-only */
/* Colours, columns and the pager. */
#ifndef OUTPUT_TERMINAL_H
#define OUTPUT_TERMINAL_H

#include <stdbool.h>
#include <stdio.h>

#include "output/json.h"
#include "output/report.h"

/* colour.c: One line of a text report. */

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

/* columns.c: JSON records as a table for people. */

struct column {
	const char *title; /* NULL ends the columns */
	const char *key; /* null and "" show as "-", a boolean as yes or no */
	/* In place of @key: the cell's text, to free(). */
	char *(*cell)(json_object *record);
	bool to_the_right;
};

/* A line of titles, then one for each record. */
void print_columns(FILE *out, const struct report *report, json_object *records,
		   const struct column *columns);
/* The value as a column would show it. It lives as long as @record. */
const char *record_text(json_object *record, const char *key);

/* pager.c: Shows a long report through the user's pager. */

/* Returns the pager's input, or standard output if none is @wanted or set. */
FILE *pager_open(bool wanted);
/* Waits for the user to leave the pager. Fails if it could not be run. */
int pager_close(FILE *out);

#endif
