/* SPDX-License-Identifier: GPL-2.0-only */
/* An image's symbols at their live addresses, from wherever they can be had. */
#ifndef PROCESS_IMAGE_SYMBOLS_H
#define PROCESS_IMAGE_SYMBOLS_H

#include "image/symbols.h"
#include "process/layout.h"
#include "process/process.h"

/* Says something that does not stop the work; complain() fits. */
typedef PRINTF_LIKE(1) void process_warning(const char *format, ...);

/* Finishes @symbols. Returns false if some are missing because a read failed. */
bool load_image_symbols(const struct process *process,
			const struct layout *layout, const struct image *image,
			struct symbols *symbols, process_warning *warn);
/* The same for a file of this machine, at its link-time addresses. @path is absolute. */
void load_file_symbols(const char *path, Elf *elf, struct symbols *symbols);

/* jit_map.c: /tmp/perf-PID.map and jit-PID.dump, in which a JIT compiler names its code for perf. */

struct jit_symbol {
	u64 start;
	u64 size;
	const char *name;
	u64 log_size; /* up to the end of its announcement */
};

#define JIT_DUMP_NAME "*/jit-[0-9]*.dump"

struct jit_map {
	char *text;
	VEC(struct jit_symbol) symbols; /* by address, and apart */
	size_t bad_lines;
	size_t first_bad_line;
	bool unread; /* it is the process's own, but reading it failed */
};

/* Takes over @text, which has a NUL behind its @size bytes. */
void jit_map_parse(struct jit_map *map, char *text, size_t size);
/* The same for a map or a jitdump, but it leaves all symbols in their order. */
void jit_log_parse(struct jit_map *map, char *text, size_t size);
#define ANY_OWNER ((uid_t)-1)
/* If it can be that of such a process. Otherwise -1 and an error, or ENOENT. */
int jit_log_open(const char *path, uid_t owner, time_t started);
/* The same for the process's own map in its /tmp, which is @folder here. */
int jit_map_open(const struct process *process, const char *folder);
/* Having no map is fine. An error leaves what could be used in @map. */
int jit_map_load(struct jit_map *map, const struct process *process);
void jit_map_free(struct jit_map *map);

/* For a tsearch() tree of items that begin with a start and a size. */
int equal_if_overlapping(const void *left, const void *right);
void keep_node(void *node);

#endif
