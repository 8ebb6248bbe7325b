// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>

#include "output/frame.h"
#include "util/util.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define NO_BREAK_SPACE "\xc2\xa0"
#define DIGITS "0123456789"
/* Indentation, a mail's quoting, "? " and "=> " before a frame, and perf's tree. */
#define MARGIN " \t>?=|\"'`"

static void remove_formatting(char *text)
{
	char *out = text;

	for (const char *in = text; *in;) {
		if (starts_with(in, "\033[")) {
			in += 2 + strspn(in + 2, DIGITS ";");
			in += *in != '\0';
		} else if (starts_with(in, BYTE_ORDER_MARK)) {
			in += strlen(BYTE_ORDER_MARK);
		} else if (starts_with(in, NO_BREAK_SPACE)) {
			in += strlen(NO_BREAK_SPACE);
			*out++ = ' ';
		} else {
			*out++ = *in++;
		}
	}
	*out = '\0';
}

/* The length of a time or a level at the start of @text, or 0. */
static size_t prefix_size(const char *text)
{
	static const char *const formats[] = {
		"<%*[0-9]>%n", /* dmesg -r */
		"[%*[^]<]]%n", /* a time in any form, or the caller */
		"kern :%*[a-z ]:%n", /* dmesg -x */
		"%*[0-9]-%*[0-9]-%*[0-9]T%*[0-9:,.+Z-]%n", /* ISO time */
		"%*[0-9],%*[0-9],%*[0-9],%*[^;];%n", /* /dev/kmsg */
	};
	int size = 0;

	/* Most input is bare addresses, for which sscanf() is too slow. */
	if (!text[0] || !(strchr("<[k", text[0]) ||
			  (isdigit((u8)text[0]) && strpbrk(text, "T;"))))
		return 0;
	for (size_t i = 0; !size && i < sizeof(formats) / sizeof(*formats); i++)
		if (sscanf(text, formats[i], &size) == EOF)
			size = 0;
	/* No prefixes: perf's "[k]" and "[.]", and crash's "[exception RIP: ...]". */
	return text[0] == '[' && (islower((u8)text[1]) || text[1] == '.') ?
		       0 :
		       size;
}

struct log_line unwrap_line(char *text)
{
	const char *tag = "kernel: ", *at;
	bool is_logged;

	remove_formatting(text);
	at = strstr(text, tag);
	is_logged = at && (at == text || at[-1] == ' ');
	at = is_logged ? at + strlen(tag) : text;
	at += strspn(at, MARGIN);
	for (size_t size; (size = prefix_size(at)); is_logged = true)
		at += size + strspn(at + size, MARGIN);
	return (struct log_line){ at, is_logged, at == text, *text == '\t',
				  at - text >= 2 && starts_with(at - 2, "? ") };
}
