// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>

#include "image/symbols.h"
#include "state/walkers.h"

/* A profile has a hundred thousand of these lines, and strtoull() would take half of the time. */
static u64 take_hex(char **text)
{
	u64 number = 0;

	for (; isxdigit((u8) * *text); ++*text)
		number = number << 4 |
			 ((**text & 0xf) + (**text > '9' ? 9 : 0));
	return number;
}

/* "ADDRESS TYPE NAME", and then perhaps "\t[OWNER]". */
static bool parse_line(char *rest, struct kallsyms_line *line)
{
	*line = (struct kallsyms_line){ .address = take_hex(&rest) };
	if (rest[0] != ' ' || !rest[1] || rest[2] != ' ')
		return false;
	line->type = rest[1];
	line->name = rest + 3;
	rest = strchr(rest + 3, '\t');
	if (rest)
		*rest++ = '\0';
	if (rest && *rest++ == '[')
		line->owner = strsep(&rest, "]");
	return !is_mapping_symbol(line->name);
}

bool next_kallsyms_line(char **text, struct kallsyms_line *line)
{
	while (*text) {
		char *start = *text, *end = strchr(start, '\n');

		*text = end ? end + 1 : NULL;
		if (end)
			*end = '\0';
		if (parse_line(start, line))
			return true;
	}
	return false;
}
