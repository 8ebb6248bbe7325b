/* SPDX-License-Identifier: GPL-2.0-only */
/* An ELF file read by address, afresh each time: ours, or /proc/kcore. */
#ifndef SOURCE_MEMORY_FILE_H
#define SOURCE_MEMORY_FILE_H

#include "image/elf_file.h"
#include "util/memory.h"

struct memory_segment {
	u64 start;
	u64 size;
	u64 offset;
	u32 flags;
};

struct memory_note {
	const char *owner;
	u32 type;
	u32 size;
	u64 offset; /* of its contents, in the file */
	const void *contents; /* as read at open; 4-byte aligned */
};

struct memory_file {
	int fd;
	Elf *elf; /* NULL: not open */
	struct blob blob; /* only after memory_file_load() */
	VEC(struct memory_segment) segments; /* by address */
	VEC(struct memory_note) notes;
};

/* Keeps a duplicate of @fd. Errors do not name the file. Close @file anyway. */
int memory_file_open(struct memory_file *file, int fd);
/* The same for a saved file, whose bytes and notes are then used where they lie. */
int memory_file_load(struct memory_file *file, int fd);
void memory_file_close(struct memory_file *file);

/* False, with errno set: ENXIO unless one segment has it all. */
bool memory_file_read(const struct memory_file *file, u64 address, void *buffer,
		      size_t size);
const struct memory_note *memory_file_note(const struct memory_file *file,
					   const char *owner, u32 type);
/* Its VMCOREINFO as text to free(), or NULL. */
char *memory_file_vmcoreinfo(const struct memory_file *file);

#endif
