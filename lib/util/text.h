/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Names from a kernel or a file can hold any byte. Control characters and broken
 * UTF-8 become \xNN, so that they stay text on a terminal and in JSON.
 */
#ifndef UTIL_TEXT_H
#define UTIL_TEXT_H

#include <stdbool.h>
#include <stdio.h>

#include "common/portable.h"

void print_escaped(FILE *out, const char *text);
/* Both return a string to free(). */
char *escape_text(const char *text);
char *hex_string(const u8 *bytes, size_t size);
/* Writes at least @digits digits and no NUL, faster than printf(). Returns their end. */
char *put_hex(char *text, u64 value, int digits);
/* "1 site" or "52,750 sites", in every locale; to free(). */
char *count_of(u64 count, const char *noun);

static inline bool starts_with(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

#endif
