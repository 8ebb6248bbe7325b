/* SPDX-License-Identifier: GPL-2.0-only */
/* JSON records as a table for people. */
#ifndef OUTPUT_COLUMNS_H
#define OUTPUT_COLUMNS_H

#include "output/json.h"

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

#endif
