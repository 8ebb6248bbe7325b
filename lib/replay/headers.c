// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <stdio.h>

#include "image/search.h"
#include "replay/replay.h"

void visit_header(const char *release, const char *path,
		  void (*visit)(void *context, const char *line), void *context)
{
	static const char *const links[] = { "source", "build" };
	char line[512];

	for (size_t i = 0; i < ARRAY_SIZE(links) && !strchr(release, '/');
	     i++) {
		char *whole = root_path("/lib/modules/%s/%s/%s", release,
					links[i], path);
		FILE *header = fdopen(root_open_file(whole), "r");

		while (header && fgets(line, sizeof(line), header)) {
			for (char *letter = line; *letter; letter++)
				*letter = tolower((u8)*letter);
			visit(context, line);
		}
		if (header)
			fclose(header);
		free(whole);
	}
}
