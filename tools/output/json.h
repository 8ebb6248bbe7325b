/* SPDX-License-Identifier: GPL-2.0-only */
/* The parts of the JSON report that --at shares; docs/verify-vmlinux.schema.json has it all. */
#ifndef OUTPUT_JSON_H
#define OUTPUT_JSON_H

#include "output/report.h"
#include "output/source.h"
#include "util/json.h"

/* A report can have a million entries, so it is printed in pieces. */
void json_begin_report(FILE *out, const struct report *report);
/* Both begin an array; the second ends the one before it. */
void json_open_array(FILE *out, const char *key);
void json_begin_array(FILE *out, const char *key);
void json_print_item(FILE *out, json_object *item, bool is_first);
/* Both of those, for all of @records. */
void json_print_array(FILE *out, const char *key, json_object *records);
void json_end_report(FILE *out);

/* An object with the keys address, module, symbol and offset. */
json_object *json_place(const struct report *report, u64 address);
void json_set_cause(json_object *item, const struct site *site);
void json_set_source_line(json_object *item, const struct source_line *line);
void json_set_source(json_object *item, const struct report *report,
		     const struct object *object, u64 address);

void print_json_error(FILE *out, const char *message);

#endif
