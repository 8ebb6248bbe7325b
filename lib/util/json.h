/* SPDX-License-Identifier: GPL-2.0-only */
/* Our conventions on top of json-c. */
#ifndef UTIL_JSON_H
#define UTIL_JSON_H

#include <json_object.h>
#include <stdio.h>

#include "common/portable.h"

/* Escaped as for a terminal; NULL gives null. */
void json_set_text(json_object *object, const char *key, const char *text);
void json_set_number(json_object *object, const char *key, s64 number);
void json_set_boolean(json_object *object, const char *key, bool value);
/* A hex string, since not every reader keeps 64 bits of a number. */
void json_set_address(json_object *object, const char *key, u64 address);
void json_set_bytes(json_object *object, const char *key, const u8 *bytes,
		    size_t size);
/* Prints it on one line, without a newline, and frees it. */
void json_print(FILE *out, json_object *object);

#endif
