/* SPDX-License-Identifier: GPL-2.0-only */
/* The physical memory and the notes in a dump, whatever its format. */
#ifndef SOURCE_DUMP_MEMORY_H
#define SOURCE_DUMP_MEMORY_H

#include "source/dump_file.h"

/* The smallest page of any kernel. */
#define FRAME_SIZE 4096

struct dump_memory {
	struct dump_file file;
	const struct dump_format *format;
	/* By physical address. What an offset means is up to the format. */
	extents_t extents;
	u8 *notes; /* ELF notes, end to end */
	size_t notes_size;
	void *format_state;
	struct frame_cache *cache;
};

struct dump_format {
	bool (*matches)(const u8 *head, size_t size);
	/* Fills in the extents, sorted and trimmed, and the notes. */
	int (*open)(struct dump_memory *memory);
	/* Reads the bytes of @part, which lies in one extent. */
	bool (*read)(struct dump_memory *memory, struct extent part,
		     void *buffer);
	void (*close)(struct dump_memory *memory); /* optional */
};

extern const struct dump_format elf_dump, compressed_dump, lime_dump,
	foreign_dump;

/* Its format's open() comes next. Close @memory whatever the results. */
int dump_memory_open(struct dump_memory *memory, int fd);
void dump_memory_close(struct dump_memory *memory);

/*
 * False, with errno set: ENODATA if the dump lacks any of it, or EIO. The second
 * keeps the frames around small reads; @memory is a struct dump_memory.
 */
bool dump_memory_read(struct dump_memory *memory, u64 address, void *buffer,
		      size_t size);
bool dump_memory_read_cached(void *memory, u64 address, void *buffer,
			     size_t size);

/* For the formats. */

/* Fails with "it is cut short" or the like. */
int dump_read_header(const struct dump_memory *memory, u64 offset, void *header,
		     size_t size);
int dump_add_notes(struct dump_memory *memory, u64 offset, u64 size);
/* These three are for memory that is stored as it is, at the extents' offsets. */
int dump_add_plain(struct dump_memory *memory, struct extent extent);
int dump_finish_plain(struct dump_memory *memory);
bool dump_read_plain(struct dump_memory *memory, struct extent part,
		     void *buffer);

#endif
