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

/* From perf's jitdump-specification.txt: kinds of record, and offsets in the header and in those. */
#define DUMP_MAGIC 0x4a695444
enum {
	DUMP_LOAD,
	DUMP_MOVE
};
enum {
	DUMP_HEADER_SIZE = 8,
	LOAD_ADDRESS = 32,
	LOAD_SIZE = 40,
	LOAD_INDEX = 48,
	LOAD_NAME = 56,
	MOVE_ADDRESS = 40,
	MOVE_SIZE = 48,
	MOVE_INDEX = 56,
	MOVE_END = 64
};

struct dumped {
	u64 index;
	const char *name;
};

typedef VEC(struct dumped) dump_index;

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

int equal_if_overlapping(const void *left, const void *right)
{
	const struct vp_range *a = left, *b = right;

	return (a->start >= b->start + b->size) -
	       (b->start >= a->start + a->size);
}

void keep_node(void *node)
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
static void parse_lines(struct jit_map *map, char *text, size_t size)
{
	size_t number = 1;

	for (char *line = text, *end;
	     (end = memchr(line, '\n', text + size - line));
	     line = end + 1, number++) {
		struct jit_symbol symbol = { .log_size = end + 1 - text };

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
}

/* A function that moves is named only by its index, which counts up. */
static void parse_dump_record(struct jit_map *map, dump_index *loaded,
			      const char *record, u64 size, u64 log_size)
{
	struct jit_symbol symbol = { .log_size = log_size };
	size_t at;

	if (size <= LOAD_NAME)
		return;
	if (get32(record) == DUMP_LOAD &&
	    memchr(record + LOAD_NAME, 0, size - LOAD_NAME)) {
		symbol.start = get64(record + LOAD_ADDRESS);
		symbol.size = get64(record + LOAD_SIZE);
		symbol.name = record + LOAD_NAME;
		vec_push(loaded, (struct dumped){ get64(record + LOAD_INDEX),
						  symbol.name });
	} else if (get32(record) == DUMP_MOVE && size >= MOVE_END &&
		   loaded->count &&
		   vec_has(loaded, get64(record + MOVE_INDEX))) {
		at = vec_count_below(loaded, get64(record + MOVE_INDEX));
		symbol.start = get64(record + MOVE_ADDRESS);
		symbol.size = get64(record + MOVE_SIZE);
		symbol.name = loaded->items[at].name;
	}
	if (symbol.size && symbol.size <= UINT64_MAX - symbol.start)
		vec_push(&map->symbols, symbol);
}

static void parse_dump(struct jit_map *map, const char *bytes, size_t size)
{
	dump_index loaded = {};

	for (u64 at = get32(bytes + DUMP_HEADER_SIZE), length;
	     fits(at, sizeof(u64), size); at += length) {
		length = get32(bytes + at + sizeof(u32));
		if (length < sizeof(u64) || !fits(at, length, size))
			break;
		parse_dump_record(map, &loaded, bytes + at, length,
				  at + length);
	}
	vec_free(&loaded);
}

void jit_log_parse(struct jit_map *map, char *text, size_t size)
{
	*map = (struct jit_map){ .text = text };
	if (size >= DUMP_HEADER_SIZE + sizeof(u32) && get32(text) == DUMP_MAGIC)
		parse_dump(map, text, size);
	else
		parse_lines(map, text, size);
}

void jit_map_parse(struct jit_map *map, char *text, size_t size)
{
	jit_log_parse(map, text, size);
	drop_overruled(map);
}

/* Anyone can write to /tmp, and process IDs come round again. */
static int check_log(int fd, uid_t owner, time_t started)
{
	struct stat status;

	if (fstat(fd, &status))
		return fail("%m");
	if (status.st_uid && owner != ANY_OWNER && status.st_uid != owner)
		return fail("it belongs to another user");
	if (status.st_mtime + CLOCK_SLACK_SECONDS < started)
		return fail("it is older than the process");
	return (u64)status.st_size > BLOB_LIMIT ?
		       fail("it is larger than %d MiB", BLOB_LIMIT_MIB) :
		       0;
}

int jit_log_open(const char *path, uid_t owner, time_t started)
{
	int fd = open_regular(path, O_NOFOLLOW);

	if (fd < 0)
		return fail("%s", errno == EINVAL ? "it is not a plain file" :
						    strerror(errno));
	if (!check_log(fd, owner, started))
		return fd;
	close(fd);
	errno = EPERM;
	return -1;
}

int jit_map_open(const struct process *process, const char *folder)
{
	char *path = xasprintf("%s/perf-%d.map", folder, process->inner_pid);
	int fd = jit_log_open(path, process->uid, process->started);

	free(path);
	return fd;
}

int jit_map_load(struct jit_map *map, const struct process *process)
{
	char *folder = xasprintf("%s/root/tmp", process->path);
	int fd = jit_map_open(process, folder), pid = process->inner_pid;
	bool is_absent = fd < 0 && errno == ENOENT;
	struct blob text;

	free(folder);
	*map = (struct jit_map){ .unread = fd >= 0 && blob_read(&text, fd) };
	if (fd >= 0)
		close(fd);
	if (fd < 0 || map->unread)
		return is_absent ? 0 :
				   fail("ignoring /tmp/perf-%d.map: %s.", pid,
					last_error());
	jit_map_parse(map, (char *)text.bytes, text.size);
	return map->bad_lines ?
		       fail("/tmp/perf-%d.map: ignoring line %zu and %zu more, which are not 'START SIZE NAME' in hex.",
			    pid, map->first_bad_line, map->bad_lines - 1) :
		       0;
}

void jit_map_free(struct jit_map *map)
{
	vec_free(&map->symbols);
	free(map->text);
}
