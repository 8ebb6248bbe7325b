// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>

#include "process/process.h"

#define DELETED " (deleted)"
#define NEWLINE "\\012"

/* Takes a number and the character behind it, which may also be the end. */
static bool take_number(char **text, int base, char separator, u64 *number)
{
	if (!isxdigit((u8) * *text))
		return false;
	errno = 0;
	*number = strtoull(*text, text, base);
	return !errno && (!**text || *(*text)++ == separator);
}

static bool take_permissions(char **text, struct mapping *mapping)
{
	const size_t length = strlen("rwxp");
	const char *letters = *text;

	if (strspn(letters, "rwxps-") != length || letters[length] != ' ')
		return false;
	mapping->readable = letters[0] == 'r';
	mapping->writable = letters[1] == 'w';
	mapping->executable = letters[2] == 'x';
	mapping->shared = letters[3] == 's';
	*text += length + 1;
	return true;
}

/* The kernel escapes nothing but the newline. */
static void take_path(char *text, struct mapping *mapping)
{
	char *out = mapping->path = xstrdup(text);

	while (*text)
		if (strncmp(text, NEWLINE, strlen(NEWLINE)) != 0) {
			*out++ = *text++;
		} else {
			*out++ = '\n';
			text += strlen(NEWLINE);
		}
	*out = '\0';
	mapping->deleted = (size_t)(out - mapping->path) > strlen(DELETED) &&
			   !strcmp(out - strlen(DELETED), DELETED);
	if (mapping->deleted)
		*(out - strlen(DELETED)) = '\0';
}

static bool parse_line(char *line, struct mapping *mapping)
{
	u64 major, minor;

	if (!take_number(&line, 16, '-', &mapping->start) ||
	    !take_number(&line, 16, ' ', &mapping->end) ||
	    !take_permissions(&line, mapping) ||
	    !take_number(&line, 16, ' ', &mapping->offset) ||
	    !take_number(&line, 16, ':', &major) ||
	    !take_number(&line, 16, ' ', &minor) ||
	    !take_number(&line, 10, ' ', &mapping->inode) ||
	    mapping->start >= mapping->end)
		return false;
	mapping->device = major << 32 | minor;
	take_path(line + strspn(line, " "), mapping);
	return true;
}

/* A list that changes between two reads can repeat a range. The later is newer. */
static void drop_overtaken(mapping_list *maps, u64 start)
{
	while (maps->count && vec_last(maps)->start >= start)
		free(maps->items[--maps->count].path);
	if (maps->count)
		vec_last(maps)->end = min_u64(vec_last(maps)->end, start);
}

int parse_maps(char *text, mapping_list *maps)
{
	size_t number = 1;

	for (char *line; (line = strsep(&text, "\n")); number++) {
		struct mapping mapping = {};

		if (!*line)
			continue;
		if (!parse_line(line, &mapping))
			return fail("line %zu of its maps has an unknown form",
				    number);
		drop_overtaken(maps, mapping.start);
		vec_push(maps, mapping);
	}
	return 0;
}

void maps_free(mapping_list *maps)
{
	vec_for_each(mapping, maps)
		free(mapping->path);
	vec_free(maps);
}

const struct mapping *mapping_at(const mapping_list *maps, u64 address)
{
	size_t count = vec_count_below(maps, address + 1);

	return count && address < maps->items[count - 1].end ?
		       &maps->items[count - 1] :
		       NULL;
}
