// SPDX-License-Identifier: GPL-2.0-only
#include "output/terminal.h"

/* A longer cell shifts the rest of its own line, and no other. */
#define WIDEST_COLUMN 48

const char *record_text(json_object *record, const char *key)
{
	json_object *value = json_object_object_get(record, key);
	const char *text = json_object_get_string(value);

	if (json_object_is_type(value, json_type_boolean))
		return json_object_get_boolean(value) ? "yes" : "no";
	return text && *text ? text : "-";
}

/* The titles' line has no record. */
static char *cell_text(const struct column *column, json_object *record)
{
	if (!record)
		return xstrdup(column->title);
	return column->cell ? column->cell(record) :
			      xstrdup(record_text(record, column->key));
}

static int column_width(const struct column *column, json_object *records)
{
	size_t width = strlen(column->title);

	for (size_t i = 0; i < json_object_array_length(records); i++) {
		char *text = cell_text(column,
				       json_object_array_get_idx(records, i));

		if (strlen(text) <= WIDEST_COLUMN)
			width = max_u64(width, strlen(text));
		free(text);
	}
	return width;
}

static void print_row(FILE *out, const struct report *report,
		      json_object *record, const struct column *columns,
		      const int *widths)
{
	char *line = xstrdup("");

	for (size_t i = 0; columns[i].title; i++) {
		char *text = cell_text(&columns[i], record), *start = line;
		int padding = columns[i + 1].title ? -widths[i] : 0;

		line = xasprintf("%s%s%*s", start, i ? "  " : "",
				 columns[i].to_the_right ? widths[i] : padding,
				 text);
		free(start);
		free(text);
	}
	print_line(out, report, record ? PLAIN : BOLD, "%s", line);
	free(line);
}

void print_columns(FILE *out, const struct report *report, json_object *records,
		   const struct column *columns)
{
	VEC(int) widths = {};

	for (const struct column *column = columns; column->title; column++)
		vec_push(&widths, column_width(column, records));
	print_row(out, report, NULL, columns, widths.items);
	for (size_t i = 0; i < json_object_array_length(records); i++)
		print_row(out, report, json_object_array_get_idx(records, i),
			  columns, widths.items);
	vec_free(&widths);
}
