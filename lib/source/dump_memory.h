/* SPDX-License-Identifier: GPL-2.0-only */
/* The physical memory and the notes in a dump, whatever its format. */
#ifndef SOURCE_DUMP_MEMORY_H
#define SOURCE_DUMP_MEMORY_H

#include "source/extents.h"
#include "source/paging.h"

/*
 * dump_file.c
 *
 * The bytes of a dump's file. A dump that was written to a pipe is "flattened": it
 * is a series of records, each with some bytes and the offset that they belong at.
 * Such a file is read in place, as if those writes had been made.
 */

struct dump_file {
	int fd;
	u64 stored_size; /* of the file as it is */
	u64 size; /* of the dump in it */
	bool flattened;
	bool cut; /* some of the dump is known to be missing */
	extents_t pieces;
};

bool is_flattened(const u8 *head, size_t size);

/* Close @file whatever the result. @fd stays the caller's. */
int dump_file_open(struct dump_file *file, int fd);
void dump_file_close(struct dump_file *file);

/* False, with errno set: ENODATA if the file lacks any of it, or EIO. */
bool dump_file_read(const struct dump_file *file, u64 offset, void *buffer,
		    size_t size);
/* The same, with zeros for what the file lacks. */
bool dump_file_read_sparse(const struct dump_file *file, u64 offset,
			   void *buffer, size_t size);
bool dump_file_has(const struct dump_file *file, u64 offset, u64 size);

/* dump_memory.c */

/* The smallest page of any kernel. */
#define FRAME_SIZE 4096

struct dump_memory {
	struct dump_file file;
	const struct dump_format *format;
	/* By physical address. What an offset means is up to the format. */
	extents_t extents;
	u8 *notes; /* ELF notes, end to end */
	size_t notes_size;
	void *format_state; /* one block to free() */
	struct frame_cache *cache;
};

struct dump_format {
	bool (*matches)(const u8 *head, size_t size);
	/* Fills in the extents, sorted and trimmed, and the notes. */
	int (*open)(struct dump_memory *memory);
	/* Reads the bytes of @part, which lies in one extent. */
	bool (*read)(struct dump_memory *memory, struct extent part,
		     void *buffer);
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

/* dump_notes.c: The ELF notes of a dump, and the one that a kernel keeps in its own memory. */

/* Both return the text of a VMCOREINFO note to free(), or NULL if there is none. */
char *vmcoreinfo_in_header(const struct dump_memory *memory);
char *vmcoreinfo_in_memory(struct dump_memory *memory, u64 address);

/* dump_kernel.c: Finds the kernel that was running among those whose pages are in a dump. */

struct dump_kernel {
	char *vmcoreinfo; /* to free() */
	struct paging paging;
	bool on_a_cpu; /* the registers show that a CPU runs it */
	bool not_on_a_cpu; /* they show that one runs another kernel */
};

int dump_find_kernel(struct dump_memory *memory, struct dump_kernel *kernel);

#endif
