// SPDX-License-Identifier: GPL-2.0-only
/* LiME's format, which AVML writes too: each range of memory follows a header. */
#include "source/dump_memory.h"
#include "util/util.h"

#define LIME_MAGIC 0x4c694d45
#define LIME_VERSION 1

struct lime_header {
	u32 magic;
	u32 version;
	u64 first;
	u64 last;
	u64 reserved;
};

static bool is_lime(const u8 *head, size_t size)
{
	return size >= sizeof(u32) && get32(head) == LIME_MAGIC;
}

/*
 * AVML leaves out the last byte of each range of RAM, where early page tables lie. That
 * byte holds only flags, so it is taken from an entry whose other flags are the same.
 */
static void complete_page_table(struct dump_memory *memory, struct extent range)
{
	const u64 flags = 0x00ff000000000fff, beyond_ram = 0xfULL << 48;
	u64 entries[FRAME_SIZE / sizeof(u64)] = {};
	u64 end = range.start + range.size;
	u64 table = range.offset + range.size - (FRAME_SIZE - 1);
	size_t last = ARRAY_SIZE(entries) - 1, other = last;

	if ((end + 1) % FRAME_SIZE || range.size < FRAME_SIZE - 1 ||
	    !dump_file_read(&memory->file, table, entries, FRAME_SIZE - 1) ||
	    entries[last] & beyond_ram)
		return;
	while (other && (entries[other - 1] ^ entries[last]) & flags)
		other--;
	if (other)
		extents_add(&memory->extents,
			    (struct extent){ end, 1,
					     table + other * sizeof(u64) - 1 });
}

static int open_lime(struct dump_memory *memory)
{
	struct lime_header header;
	u64 at = 0;

	while (fits(at, sizeof(header), memory->file.size)) {
		struct extent range = { .offset = at + sizeof(header) };

		if (dump_read_header(memory, at, &header, sizeof(header)))
			return -1;
		/* What follows a dump on a larger disk. */
		if (!memcmp(&header, &(struct lime_header){}, sizeof(header)))
			return dump_finish_plain(memory);
		range.start = header.first;
		range.size = header.last - header.first + 1;
		if (header.magic != LIME_MAGIC ||
		    header.version != LIME_VERSION ||
		    header.last < header.first || range.size > INT64_MAX)
			return fail("its LiME header at offset %#lx is damaged",
				    at);
		if (dump_add_plain(memory, range))
			return -1;
		complete_page_table(memory, range);
		at = range.offset + range.size;
	}
	memory->file.cut |= at != memory->file.size;
	return dump_finish_plain(memory);
}

const struct dump_format lime_dump = {
	.matches = is_lime,
	.open = open_lime,
	.read = dump_read_plain,
};
