// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>

#include "util/json.h"
#include "util/memory.h"
#include "util/util.h"

static void set_and_free(json_object *object, const char *key, char *text)
{
	json_object_object_add(object, key,
			       text ? json_object_new_string(text) : NULL);
	free(text);
}

void json_set_text(json_object *object, const char *key, const char *text)
{
	set_and_free(object, key, text ? escape_text(text) : NULL);
}

void json_set_number(json_object *object, const char *key, s64 number)
{
	json_object_object_add(object, key, json_object_new_int64(number));
}

void json_set_boolean(json_object *object, const char *key, bool value)
{
	json_object_object_add(object, key, json_object_new_boolean(value));
}

void json_set_address(json_object *object, const char *key, u64 address)
{
	set_and_free(object, key, xasprintf("0x%" PRIx64, address));
}

void json_set_bytes(json_object *object, const char *key, const u8 *bytes,
		    size_t size)
{
	set_and_free(object, key, hex_string(bytes, size));
}

void json_print(FILE *out, json_object *object)
{
	fputs(json_object_to_json_string_ext(
		      object,
		      JSON_C_TO_STRING_PLAIN | JSON_C_TO_STRING_NOSLASHESCAPE),
	      out);
	json_object_put(object);
}
