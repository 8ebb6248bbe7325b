// SPDX-License-Identifier: GPL-2.0-only
#include "source/dump_memory.h"
#include "util/util.h"

/* Each of 8,192 CPUs needs under 1 KiB, and drivers can add their devices' state. */
#define MAX_NOTES_MIB 256
#define CACHED_FRAMES \
	509 /* a prime, as tables often lie a power of two apart */

/* Page tables and lists are read a few bytes at a time, again and again. */
struct frame_cache {
	struct {
		u64 address;
		bool filled;
	} slots[CACHED_FRAMES];
	u8 frames[CACHED_FRAMES][FRAME_SIZE];
};

int dump_read_header(const struct dump_memory *memory, u64 offset, void *header,
		     size_t size)
{
	if (dump_file_read(&memory->file, offset, header, size))
		return 0;
	return errno == ENODATA ? fail("it is cut short, within its headers") :
				  fail("%m");
}

int dump_add_notes(struct dump_memory *memory, u64 offset, u64 size)
{
	size_t start = memory->notes_size;

	if (!size)
		return 0;
	if (!fits(start, size, MAX_NOTES_MIB << 20))
		return fail("its notes are longer than the limit of %d MiB",
			    MAX_NOTES_MIB);
	if (!dump_file_has(&memory->file, offset, size))
		return fail("it is cut short, within its notes");
	memory->notes_size += size;
	memory->notes = xreallocarray(memory->notes, memory->notes_size, 1);
	return dump_read_header(memory, offset, memory->notes + start, size);
}

int dump_add_plain(struct dump_memory *memory, struct extent extent)
{
	struct dump_file *file = &memory->file;

	if (extent.size && !fits(extent.offset, extent.size, file->size)) {
		file->cut = true;
		extent.size = file->size - min_u64(extent.offset, file->size);
	}
	if (!extents_add(&memory->extents, extent))
		return fail(
			"its headers are damaged: %#lx is no physical address",
			extent.start);
	return 0;
}

int dump_finish_plain(struct dump_memory *memory)
{
	u64 total = 0;

	/* kdump lists the kernel's image twice, and QEMU a page for each mapping. */
	extents_sort(&memory->extents);
	extents_trim(&memory->extents);
	vec_for_each(extent, &memory->extents)
		total += extent->size;
	/* This keeps the time for a scan in proportion to the file. */
	if (total / 2 > memory->file.stored_size)
		return fail(
			"its headers are damaged: they list more memory than it holds");
	return 0;
}

bool dump_read_plain(struct dump_memory *memory, struct extent part,
		     void *buffer)
{
	return dump_file_read(&memory->file, part.offset, buffer, part.size);
}

int dump_memory_open(struct dump_memory *memory, int fd)
{
	*memory = (struct dump_memory){ .cache = xcalloc(
						1, sizeof(*memory->cache)) };
	return dump_file_open(&memory->file, fd);
}

void dump_memory_close(struct dump_memory *memory)
{
	free(memory->format_state);
	dump_file_close(&memory->file);
	vec_free(&memory->extents);
	free(memory->notes);
	free(memory->cache);
}

bool dump_memory_read(struct dump_memory *memory, u64 address, void *buffer,
		      size_t size)
{
	for (size_t done = 0; done < size;) {
		struct extent part =
			extent_from(&memory->extents, address + done);

		if (!part.size) {
			errno = ENODATA;
			return false;
		}
		part.size = min_u64(part.size, size - done);
		if (!memory->format->read(memory, part, (u8 *)buffer + done))
			return false;
		done += part.size;
	}
	return true;
}

static const u8 *cached_frame(struct dump_memory *memory, u64 address)
{
	size_t index = address / FRAME_SIZE % CACHED_FRAMES;
	__auto_type slot = &memory->cache->slots[index];
	u8 *frame = memory->cache->frames[index];

	if (!slot->filled || slot->address != address) {
		slot->address = address;
		slot->filled =
			dump_memory_read(memory, address, frame, FRAME_SIZE);
	}
	return slot->filled ? frame : NULL;
}

bool dump_memory_read_cached(void *memory, u64 address, void *buffer,
			     size_t size)
{
	size_t within = address % FRAME_SIZE;
	const u8 *frame = NULL;

	if (size < FRAME_SIZE && fits(within, size, FRAME_SIZE))
		frame = cached_frame(memory, address - within);
	/* The dump may also hold only a part of the frame. */
	if (!frame)
		return dump_memory_read(memory, address, buffer, size);
	memcpy(buffer, frame + within, size);
	return true;
}
