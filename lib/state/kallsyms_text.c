// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>

#include "image/symbols.h"
#include "state/walkers.h"

/* "ADDRESS TYPE NAME", and then perhaps "\t[OWNER]". */
static bool parse_line(char *rest, struct kallsyms_line *line)
{
	const char *address = strsep(&rest, " "), *type = strsep(&rest, " ");
	const char *name = strsep(&rest, "\t");

	if (!name || strlen(type) != 1 || is_mapping_symbol(name))
		return false;
	*line = (struct kallsyms_line){ strtoull(address, NULL, 16), *type,
					name, NULL };
	if (rest && *rest++ == '[')
		line->owner = strsep(&rest, "]");
	return true;
}

bool next_kallsyms_line(char **text, struct kallsyms_line *line)
{
	while (*text)
		if (parse_line(strsep(text, "\n"), line))
			return true;
	return false;
}
