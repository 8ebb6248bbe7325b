// SPDX-License-Identifier: GPL-2.0-only
#include "source/source.h"
#include "util/memory.h"
#include "util/util.h"

char *vmcoreinfo_text(const char *info, const char *key)
{
	size_t length = strlen(key);

	for (const char *line = info; *line;) {
		const char *end = strchrnul(line, '\n');

		if (starts_with(line, key) && line[length] == '=')
			return xasprintf("%.*s", (int)(end - line - length - 1),
					 line + length + 1);
		line = *end ? end + 1 : end;
	}
	return NULL;
}

bool vmcoreinfo_number(const char *info, const char *key, u64 *value)
{
	/* These two are in hex without 0x. The rest say their base themselves. */
	bool bare_hex = starts_with(key, "SYMBOL(") ||
			!strcmp(key, "KERNELOFFSET");
	char *text = vmcoreinfo_text(info, key), *end;
	bool found;

	if (!text)
		return false;
	*value = strtoull(text, &end, bare_hex ? 16 : 0);
	found = end != text && !*end;
	free(text);
	return found;
}
