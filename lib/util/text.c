// SPDX-License-Identifier: GPL-2.0-only
#include <fnmatch.h>

#include "util/memory.h"
#include "util/util.h"

/* C1 controls, surrogates, and those that reorder or break a line. */
static bool is_unsafe(u32 code)
{
	return code < 0xa0 || code > 0x10ffff || in_span(code, 0xd800, 0x800) ||
	       in_span(code, 0x2028, 7) || in_span(code, 0x2066, 4);
}

/* The length of the harmless character at @text, or 0. */
static size_t safe_length(const u8 *text)
{
	static const u32 least[] = { 0, 0, 0x80, 0x800, 0x10000 };
	size_t length = *text >= 0xf0 ? 4 : *text >= 0xe0 ? 3 : 2;
	u32 code = *text & (0x7f >> length);

	if (*text < 0xc0 || *text > 0xf4)
		return *text >= ' ' && *text < 0x7f;
	for (size_t i = 1; i < length; i++) {
		if ((text[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (text[i] & 0x3f);
	}
	return code < least[length] || is_unsafe(code) ? 0 : length;
}

char *escape_text(const char *text)
{
	char *escaped = xreallocarray(NULL, strlen(text) + 1, 4),
	     *end = escaped;

	while (*text) {
		size_t length = safe_length((const u8 *)text);

		if (length)
			end = mempcpy(end, text, length);
		else
			end += sprintf(end, "\\x%02x", (u8)*text);
		text += length ?: 1;
	}
	*end = '\0';
	return escaped;
}

void print_escaped(FILE *out, const char *text)
{
	size_t plain = 0;
	char *rest;

	/* Nearly all text is printable ASCII, and a listing has 40 MB of it. */
	while (in_span((u8)text[plain], ' ', 0x7f - ' '))
		plain++;
	fwrite(text, 1, plain, out);
	if (!text[plain])
		return;
	rest = escape_text(text + plain);
	fputs(rest, out);
	free(rest);
}

char *put_hex(char *text, u64 value, int digits)
{
	while (digits < 16 && value >> 4 * digits)
		digits++;
	while (digits--)
		*text++ = "0123456789abcdef"[value >> 4 * digits & 0xf];
	return text;
}

char *hex_string(const u8 *bytes, size_t size)
{
	char *text = xcalloc(size + 1, 2);

	for (size_t i = 0; i < size; i++)
		put_hex(text + 2 * i, bytes[i], 2);
	return text;
}

char *count_of(u64 count, const char *noun)
{
	char digits[sizeof("18,446,744,073,709,551,615")] = "";
	char *first = digits + sizeof(digits) - 1;

	for (u64 left = count, made = 0; left || !made; left /= 10, made++) {
		if (made && made % 3 == 0)
			*--first = ',';
		*--first = (char)('0' + left % 10);
	}
	return xasprintf("%s %s%s", first, noun, count == 1 ? "" : "s");
}

static bool matches_glob(const char *glob, size_t length, const char *name)
{
	return !fnmatch(strndupa(glob, length), name, 0);
}

/* Few globs pass the test of their first letter, which saves most of the time. */
bool matches_any(const char *globs, const char *name)
{
	for (size_t length; globs && *globs;
	     globs += length + !!globs[length]) {
		length = strcspn(globs, " ");
		if ((*globs == *name || *globs == '*' || *globs == '[' ||
		     *globs == '\\') &&
		    matches_glob(globs, length, name))
			return true;
	}
	return false;
}
