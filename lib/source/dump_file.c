// SPDX-License-Identifier: GPL-2.0-only
#include <endian.h>
#include <unistd.h>

#include "image/blob.h"
#include "source/dump_memory.h"
#include "util/util.h"

#define FLAT_SIGNATURE "makedumpfile"
#define FLAT_HEADER_SIZE 4096
#define FLAT_END UINT64_MAX

/* Big-endian, on any machine. */
struct flat_record {
	u64 offset;
	u64 size;
};

bool is_flattened(const u8 *head, size_t size)
{
	return size >= sizeof(FLAT_SIGNATURE) &&
	       !memcmp(head, FLAT_SIGNATURE, sizeof(FLAT_SIGNATURE));
}

static int list_records(struct dump_file *file)
{
	struct flat_record record;
	u64 at = FLAT_HEADER_SIZE;

	while (read_fully(file->fd, &record, sizeof(record), at)) {
		struct extent piece = { be64toh(record.offset),
					be64toh(record.size),
					at + sizeof(record) };

		if (piece.start == FLAT_END)
			return 0;
		if (!piece.size || piece.size > INT64_MAX)
			return fail("its record at offset %#lx is damaged", at);
		piece.size =
			min_u64(piece.size, file->stored_size - piece.offset);
		if (!extents_add(&file->pieces, piece))
			return fail("its record at offset %#lx is damaged", at);
		at = piece.offset + piece.size;
		tell_listener(scan, "indexing the dump", at, file->stored_size);
	}
	file->cut = true;
	return errno == ENODATA ? 0 : fail("%m");
}

/*
 * Writers go back only to write a header again, from its start. Trimming the sorted
 * records then keeps the newer bytes, which it would not for other overlaps.
 */
static bool newest_records_come_first(const extents_t *pieces)
{
	const struct extent *furthest = NULL;

	vec_for_each(piece, pieces) {
		u64 covered = furthest ? furthest->start + furthest->size : 0;

		if (piece->start < covered && piece->offset > furthest->offset)
			return false;
		if (piece->start + piece->size > covered)
			furthest = piece;
	}
	return true;
}

static int index_flattened(struct dump_file *file)
{
	int result = list_records(file);

	tell_listener(scan, NULL, 0, 0);
	if (result)
		return -1;
	extents_sort(&file->pieces);
	if (!newest_records_come_first(&file->pieces))
		return fail(
			"its records overlap; rearrange it with \"makedumpfile -R NEW <DUMP\"");
	extents_trim(&file->pieces);
	file->size = 0;
	if (file->pieces.count)
		file->size = vec_last(&file->pieces)->start +
			     vec_last(&file->pieces)->size;
	return 0;
}

int dump_file_open(struct dump_file *file, int fd)
{
	/* Unlike fstat(), this also measures a partition that holds a dump. */
	off_t size = lseek(fd, 0, SEEK_END);
	u8 head[sizeof(FLAT_SIGNATURE)];

	*file = (struct dump_file){ .fd = fd,
				    .stored_size = size,
				    .size = size };
	if (size < 0)
		return fail("%m");
	file->flattened = read_fully(fd, head, sizeof(head), 0) &&
			  is_flattened(head, sizeof(head));
	if (file->flattened)
		return index_flattened(file);
	extents_add(&file->pieces, (struct extent){ .size = size });
	return 0;
}

void dump_file_close(struct dump_file *file)
{
	vec_free(&file->pieces);
}

bool dump_file_has(const struct dump_file *file, u64 offset, u64 size)
{
	for (u64 done = 0, part; done < size; done += part) {
		part = extent_from(&file->pieces, offset + done).size;
		if (!part) {
			errno = ENODATA;
			return false;
		}
	}
	return true;
}

bool dump_file_read_sparse(const struct dump_file *file, u64 offset,
			   void *buffer, size_t size)
{
	for (size_t done = 0, part; done < size; done += part) {
		struct extent piece = extent_from(&file->pieces, offset + done);
		size_t next = piece.size ? 0 :
					   vec_count_below(&file->pieces,
							   offset + done + 1);

		part = min_u64(piece.size ?: size, size - done);
		if (!piece.size && next < file->pieces.count)
			part = min_u64(part, file->pieces.items[next].start -
						     (offset + done));
		if (!piece.size) {
			memset((u8 *)buffer + done, 0, part);
		} else if (!read_fully(file->fd, (u8 *)buffer + done, part,
				       piece.offset)) {
			errno = EIO;
			return false;
		}
	}
	return true;
}

bool dump_file_read(const struct dump_file *file, u64 offset, void *buffer,
		    size_t size)
{
	return dump_file_has(file, offset, size) &&
	       dump_file_read_sparse(file, offset, buffer, size);
}
