/* SPDX-License-Identifier: GPL-2.0-only */
/* What --list can list. Each list has a row in lists.c, and a file of its own. */
#ifndef OUTPUT_LISTS_H
#define OUTPUT_LISTS_H

#include "output/json.h"

/* An array of objects, to be freed. May call mark_incomplete(). */
typedef json_object *list_maker(struct report *report);
/* Prints those same records for people. */
typedef void list_printer(FILE *out, const struct report *report,
			  json_object *records);

struct report_list {
	const char *name; /* for --list, and of the array in the JSON */
	list_maker *make;
	list_printer *print;
};

/* NULL, with an error that names them all, if there is none. */
const struct report_list *list_named(const char *name);
/* Prints the list that the options name, as text or within the JSON report. */
void print_list(FILE *out, struct report *report);

#endif
