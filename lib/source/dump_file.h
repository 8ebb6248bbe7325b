/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The bytes of a dump's file. A dump that was written to a pipe is "flattened": it
 * is a series of records, each with some bytes and the offset that they belong at.
 * Such a file is read in place, as if those writes had been made.
 */
#ifndef SOURCE_DUMP_FILE_H
#define SOURCE_DUMP_FILE_H

#include "source/extents.h"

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
/* Copies what the file has of a range to the same offsets of @fd. */
bool dump_file_copy(const struct dump_file *file, u64 offset, u64 size, int fd);
bool dump_file_has(const struct dump_file *file, u64 offset, u64 size);

#endif
