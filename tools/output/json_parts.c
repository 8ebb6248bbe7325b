// SPDX-License-Identifier: GPL-2.0-only
/* The pieces that every JSON report is made of. */
#include <unistd.h>

#include "output/json.h"
#include "output/source.h"

/* A terminal gets a line for each record, and a pipe one line in all. */
static const char *line_break = "";

void json_open_array(FILE *out, const char *key)
{
	line_break = isatty(fileno(out)) ? "\n" : "";
	fprintf(out, ",%s\"%s\":[", line_break, key);
}

void json_begin_array(FILE *out, const char *key)
{
	fputc(']', out);
	json_open_array(out, key);
}

void json_print_item(FILE *out, json_object *item, bool is_first)
{
	fputs(is_first ? "" : ",", out);
	fputs(line_break, out);
	json_print(out, item);
}

void json_print_array(FILE *out, const char *key, json_object *records)
{
	json_begin_array(out, key);
	for (size_t i = 0; i < json_object_array_length(records); i++)
		json_print_item(
			out,
			json_object_get(json_object_array_get_idx(records, i)),
			!i);
}

json_object *json_place(const struct report *report, u64 address)
{
	const struct extent *extent = extent_at(report->verdict, address);
	const struct symbol *symbol = symbol_at(report->verdict, address);
	json_object *item = json_object_new_object();

	json_set_address(item, "address", address);
	json_set_text(item, "module", extent ? extent->object->name : NULL);
	json_set_text(item, "symbol", symbol ? symbol->name : NULL);
	json_object_object_add(
		item, "offset",
		symbol ? json_object_new_int64(address - symbol->address) :
			 NULL);
	return item;
}

void json_set_cause(json_object *item, const struct site *site)
{
	json_set_text(item, "mechanism",
		      site ? mechanisms[site->mechanism].name : NULL);
	json_set_text(item, "checked", site ? checked_name(site) : NULL);
	json_set_text(item, "detail", site ? site->detail : NULL);
}

void json_set_source_line(json_object *item, const struct source_line *line)
{
	json_set_text(item, "file", line->file);
	json_set_number(item, "line", line->line);
	json_set_text(item, "source", *line->text ? line->text : NULL);
}

void json_set_source(json_object *item, const struct report *report,
		     const struct object *object, u64 address)
{
	struct source_line line;

	if (find_source_line(report->sources, object, address, &line))
		json_set_source_line(item, &line);
}
