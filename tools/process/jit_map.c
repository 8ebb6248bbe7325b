// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <fcntl.h>
#include <search.h>
#include <sys/stat.h>
#include <unistd.h>

#include "process/image_symbols.h"
#include "process/layout.h"

/* The start time is rounded twice, and file systems round their own. */
#define CLOCK_SLACK_SECONDS 3

static bool take_hex(char **text, u64 *number)
{
	if (!isxdigit((u8) * *text))
		return false;
	errno = 0;
	*number = strtoull(*text, text, 16);
	if (errno || !isblank((u8) * *text))
		return false;
	*text += strspn(*text, " \t");
	return true;
}

/* "START SIZE NAME", where the name can hold spaces. */
static bool parse_line(char *line, struct jit_symbol *symbol)
{
	if (!take_hex(&line, &symbol->start) || !take_hex(&line, &symbol->size))
		return false;
	symbol->name = line;
	return *line && symbol->size <= UINT64_MAX - symbol->start;
}

static int equal_if_overlapping(const void *left, const void *right)
{
	const struct jit_symbol *a = left, *b = right;

	return (a->start >= b->start + b->size) -
	       (b->start >= a->start + a->size);
}

static void keep_node(void *node)
{
	(void)node;
}

/* A JIT reuses memory and only ever appends, so a later line overrules. */
static void drop_overruled(struct jit_map *map)
{
	void *tree = NULL;
	size_t kept = 0;

	for (size_t i = map->symbols.count; i--;) {
		struct jit_symbol *symbol = &map->symbols.items[i], **found;

		found = tsearch(symbol, &tree, equal_if_overlapping);
		if (!found || *found != symbol)
			symbol->name = NULL;
	}
	tdestroy(tree, keep_node);
	vec_for_each(symbol, &map->symbols)
		if (symbol->name)
			map->symbols.items[kept++] = *symbol;
	map->symbols.count = kept;
	vec_sort(&map->symbols, compare_keys);
}

/* A last line without its newline is still being written. */
void jit_map_parse(struct jit_map *map, char *text, size_t size)
{
	size_t number = 1;

	*map = (struct jit_map){ .text = text };
	for (char *line = text, *end;
	     (end = memchr(line, '\n', text + size - line));
	     line = end + 1, number++) {
		struct jit_symbol symbol;

		*end = '\0';
		if (end > line && end[-1] == '\r')
			end[-1] = '\0';
		if (!parse_line(line, &symbol)) {
			if (line != end && !map->bad_lines++)
				map->first_bad_line = number;
		} else if (symbol.size) {
			vec_push(&map->symbols, symbol);
		}
	}
	drop_overruled(map);
}

/* Anyone can write to /tmp, and process IDs come round again. */
static int read_map(struct jit_map *map, const struct process *process, int fd)
{
	struct stat status;
	struct blob text;

	if (fstat(fd, &status))
		return fail("%m");
	if (status.st_uid && status.st_uid != process->uid)
		return fail("it belongs to another user");
	if (status.st_mtime + CLOCK_SLACK_SECONDS < process->started)
		return fail("it is older than the process");
	if ((u64)status.st_size > BLOB_LIMIT)
		return fail("it is larger than %d MiB", BLOB_LIMIT_MIB);
	map->unread = blob_read(&text, fd);
	if (map->unread)
		return -1;
	jit_map_parse(map, (char *)text.bytes, text.size);
	return 0;
}

int jit_map_load(struct jit_map *map, const struct process *process)
{
	char *path = xasprintf("%s/root/tmp/perf-%d.map", process->path,
			       process->inner_pid);
	const char *name = strstr(path, "/tmp/");
	int fd = open_regular(path, O_NOFOLLOW), result = 0;

	*map = (struct jit_map){};
	if (fd < 0 && errno != ENOENT)
		result = fail("ignoring %s: %s.", name,
			      errno == EINVAL ? "it is not a plain file" :
						strerror(errno));
	else if (fd >= 0 && read_map(map, process, fd))
		result = fail("ignoring %s: %s.", name, last_error());
	else if (map->bad_lines)
		result = fail(
			"%s: ignoring line %zu and %zu more, which are not 'START SIZE NAME' in hex.",
			name, map->first_bad_line, map->bad_lines - 1);
	if (fd >= 0)
		close(fd);
	free(path);
	return result;
}

void jit_map_free(struct jit_map *map)
{
	vec_free(&map->symbols);
	free(map->text);
}
