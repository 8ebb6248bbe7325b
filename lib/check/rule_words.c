// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <stdio.h>

#include "check/allow_list.h"
#include "util/memory.h"

#define HEX_DIGITS "0123456789abcdef"
#define FEWEST_ADDRESS_DIGITS 8
#define FEWEST_IDENTIFIER_DIGITS 7
#define QUOTES "\"'"
#define ESCAPE_SIZE (sizeof("\\xNN") - 1)

static bool is_visible(u8 byte)
{
	return byte > ' ' && byte < 0x7f;
}

char *word_for_name(const char *name)
{
	char *word = xcalloc(strlen(name) + 1, ESCAPE_SIZE), *end = word;

	for (; *name; name++)
		if (is_visible(*name) && !strchr("#*?[]\\" QUOTES, *name))
			*end++ = *name;
		else
			end += sprintf(end, "\\x%02x", (u8)*name);
	return word;
}

char *symbol_word(const char *name)
{
	const char *module = strstr(name, " ["), *end = strrchr(name, ']');

	if (!module || !end || end[1])
		return xstrdup(*name ? name : "-");
	return xasprintf("%.*s:%.*s", (int)(strlen(module) - strlen(" []")),
			 module + strlen(" ["), (int)(module - name), name);
}

static void replace_by_star(char *text, size_t size)
{
	*text = '*';
	memmove(text + 1, text + size, strlen(text + size) + 1);
}

/* tracefs names an event after its address, unless it is given a name. */
void replace_addresses(char *word)
{
	while ((word = strstr(word, "0x"))) {
		word += strlen("0x");
		if (strspn(word, HEX_DIGITS) >= FEWEST_ADDRESS_DIGITS)
			replace_by_star(word, strspn(word, HEX_DIGITS));
	}
}

/* With the further groups of a UUID. 0 if there is none. */
static size_t identifier_size(const char *text)
{
	const size_t smallest_group = 4;
	size_t size = strspn(text, HEX_DIGITS);

	if (size < FEWEST_IDENTIFIER_DIGITS)
		return 0;
	while ((text[size] == '-' || text[size] == '_') &&
	       strspn(text + size + 1, HEX_DIGITS) >= smallest_group)
		size += 1 + strspn(text + size + 1, HEX_DIGITS);
	return size;
}

/* Those of containers, their devices and their namespaces. */
void replace_identifiers(char *word)
{
	for (; *word; word += *word == '\\' ? ESCAPE_SIZE : 1)
		if (identifier_size(word))
			replace_by_star(word, identifier_size(word));
}

/* The byte of the \xNN at @text, or 0. */
static u8 escaped_byte(const char *text)
{
	if (text[1] != 'x' || !isxdigit((u8)text[2]) || !isxdigit((u8)text[3]))
		return 0;
	return strtoul((char[]){ text[2], text[3], '\0' }, NULL, 16);
}

static int check_character(const char *word, const char *at)
{
	if (!is_visible(*at))
		return fail(
			"'%s' has the byte 0x%02x, which is not plain ASCII. Retype it, or if the name has it, write \\x%02x",
			word, (u8)*at, (u8)*at);
	if (strchr(QUOTES, *at))
		return fail(
			"%s has quotes, which rules do not use. Write a space as \\x20",
			word);
	if (*at == '#')
		return fail(
			"'%s' has a #. Put a space before a comment, or if the name has it, write \\x23",
			word);
	if (*at == '[' && !strchr(at, ']'))
		return fail(
			"'%s' has a [ without its ]. If the name has it, write \\x5b",
			word);
	if (*at == '\\' && !escaped_byte(at))
		return fail(
			"'%s' has a \\ that starts no \\xNN. A space is \\x20, and a \\ is \\x5c",
			word);
	return 0;
}

char *pattern_of_word(const char *word)
{
	char *pattern, *end;

	for (const char *at = word; *at; at++)
		if (check_character(word, at))
			return NULL;
	end = pattern = xcalloc(strlen(word) + 1, 1);
	for (; *word; word += *word == '\\' ? ESCAPE_SIZE : 1) {
		*end++ = *word;
		if (*word == '\\')
			*end++ = (char)escaped_byte(word);
	}
	return pattern;
}
