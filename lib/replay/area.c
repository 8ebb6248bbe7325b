// SPDX-License-Identifier: GPL-2.0-only
#include "replay/area.h"
#include "source/source.h"

#define PAGE 4096
#define CHUNK (32UL * PAGE)
/* Smaller constants are cheaper to keep than to sift. */
#define SMALLEST_SIFTED (1 << 20)
#define PREFETCH_DISTANCE 16
#define BLOCK 512
/* A foreign instruction can share a few bytes with the one that it replaces. */
#define BRIDGED_GAP 3

static u64 page_size_at(const struct area *area, u64 offset)
{
	return min_u64(PAGE, area->size - offset);
}

static void keep_page(struct area *area, u64 offset, const u8 *bytes)
{
	memcpy(area->live.bytes + offset, bytes, page_size_at(area, offset));
	area->has_page[offset / PAGE] = true;
}

/* Most pages of constants are as on disk. */
static bool keep_differing_pages(struct area *area, struct live *live)
{
	u8 *chunk = xcalloc(CHUNK, 1);
	u64 at = 0;

	area->live = blob_new_sparse(area->size);
	area->has_page = xcalloc(area->size / PAGE + 1, sizeof(bool));
	for (; at < area->size; at += PAGE) {
		const u8 *page = chunk + at % CHUNK;

		if (page == chunk &&
		    !live_read(live, area->start + at, chunk,
			       min_u64(CHUNK, area->size - at)))
			break;
		if (memcmp(page, area->expected + at, page_size_at(area, at)) !=
		    0)
			keep_page(area, at, page);
	}
	free(chunk);
	return at >= area->size;
}

bool area_read(struct area *area, struct live *live)
{
	struct vp_range range = { area->start, area->size };

	return area->code || area->size < SMALLEST_SIFTED ?
		       live_read_blob(live, range, &area->live) :
		       keep_differing_pages(area, live);
}

static void drop_live(struct area *area)
{
	blob_free(&area->live);
	free(area->has_page);
	area->has_page = NULL;
}

void area_free(struct area *area)
{
	drop_live(area);
	vec_free(&area->undo);
	blob_free(&area->disk);
	blob_free(&area->linked);
}

u8 *area_live_at(struct area *area, u64 offset, u64 size)
{
	if (area->is_settled)
		return area->expected + offset;
	for (u64 at = offset - offset % PAGE;
	     area->has_page && at < offset + size; at += PAGE)
		if (!area->has_page[at / PAGE])
			keep_page(area, at, area->expected + at);
	if (size == area->size) {
		free(area->has_page);
		area->has_page = NULL;
	}
	return area->live.bytes + offset;
}

/* One load where the area has room for it, as this runs for every site. */
static u64 word_at(const struct area *area, const u8 *bytes, u64 offset)
{
	return fits(offset, sizeof(u64), area->size) ?
		       get64(bytes + offset) :
		       get_number(bytes + offset, area->size - offset);
}

static void log_bytes(struct area *area, const u8 *bytes, u64 offset, u64 size)
{
	for (u64 end = offset + size; offset < end; offset += sizeof(u64))
		vec_push(&area->undo,
			 (struct undo){ word_at(area, bytes, offset), offset,
					min_u64(end - offset, sizeof(u64)) });
}

void area_will_change(struct area *area, u64 offset, u32 size)
{
	/* A live page that was left out is about to be other than expected. */
	if (area->has_page)
		area_live_at(area, offset, size);
	log_bytes(area, area->expected, offset, size);
}

void area_is_linked(struct area *area)
{
	area->undo_of_linking = area->code ? area->undo.count : 0;
}

bool area_settle(struct area *area)
{
	if (area->is_settled)
		return true;
	for (u64 at = 0; at < area->size; at += PAGE)
		if ((!area->has_page || area->has_page[at / PAGE]) &&
		    memcmp(area->live.bytes + at, area->expected + at,
			   page_size_at(area, at)) != 0)
			return false;
	drop_live(area);
	return area->is_settled = true;
}

/* Those bytes as they were when the log had @length. */
static struct blob rewound(const struct area *area, u64 offset, u64 size,
			   size_t length)
{
	struct blob copy = blob_copy(area->expected + offset, size);

	for (size_t i = area->undo.count; i-- > length;) {
		const struct undo *undo = &area->undo.items[i];
		u64 from = max_u64(undo->offset, offset);
		u64 to = min_u64((u64)undo->offset + undo->size, offset + size);

		if (from < to)
			put_number(copy.bytes + (from - offset),
				   undo->bytes >> 8 * (from - undo->offset),
				   to - from);
	}
	return copy;
}

const u8 *area_disk(struct area *area)
{
	if (!area->disk.bytes)
		area->disk = rewound(area, 0, area->size, 0);
	return area->disk.bytes;
}

u8 *area_linked(struct area *area)
{
	if (!area->linked.bytes)
		area->linked = area->undo_of_linking ?
				       rewound(area, 0, area->size,
					       area->undo_of_linking) :
				       blob_copy(area_disk(area), area->size);
	return area->linked.bytes;
}

struct area area_part(struct area *area, u64 offset, u64 size)
{
	struct area part = {
		.start = area->start + offset,
		.size = size,
		.code = area->code,
		.expected = area->expected + offset,
		.live = blob_copy(area_live_at(area, offset, size), size),
		.disk = rewound(area, offset, size, 0),
		.linked = rewound(area, offset, size, area->undo_of_linking),
	};

	log_bytes(&part, part.disk.bytes, 0, size);
	return part;
}

void area_replace_disk(struct area *area, struct blob bytes)
{
	blob_free(&area->disk);
	blob_free(&area->linked);
	area->disk = bytes;
	area->undo.count = area->undo_of_linking = 0;
	for (struct vp_range run = {};
	     next_run(bytes.bytes, area_live(area), area->size, &run);)
		log_bytes(area, bytes.bytes, run.start, run.size);
}

/* A bit for each byte of @word that is not zero. */
static u32 nonzero_bytes(u64 word)
{
	const u64 low = 0x7f7f7f7f7f7f7f7f, gather = 0x0002040810204081;

	return ((((word & low) + low) | word) & ~low) * gather >> 56;
}

/* The oldest entry for a byte has the disk's, and so has the last word. */
struct blob area_changes(struct area *area)
{
	struct blob bits = blob_new(area->size / 8 + sizeof(u16));
	const struct undo *log = area->undo.items;
	const u8 *live = area_live(area);

	for (size_t i = area->undo.count; i--;) {
		u64 at = log[i].offset;
		u32 mask = ((1U << log[i].size) - 1) << at % 8;
		u32 changed =
			nonzero_bytes(log[i].bytes ^ word_at(area, live, at))
			<< at % 8;

		__builtin_prefetch(
			live + log[i - min_u64(i, PREFETCH_DISTANCE)].offset);
		put_number(bits.bytes + at / 8,
			   (get16(bits.bytes + at / 8) & ~mask) |
				   (changed & mask),
			   sizeof(u16));
	}
	return bits;
}

u64 next_difference(const u8 *a, const u8 *b, u64 from, u64 size)
{
	while (from + BLOCK <= size && !memcmp(a + from, b + from, BLOCK))
		from += BLOCK;
	while (from < size && a[from] == b[from])
		from++;
	return min_u64(from, size);
}

bool next_run(const u8 *a, const u8 *b, u64 size, struct vp_range *run)
{
	u64 end = next_difference(a, b, run->start + run->size, size);

	run->start = end;
	for (u64 at = end; at < size && at <= end + BRIDGED_GAP &&
			   at - run->start < LONGEST_RUN;
	     at++)
		if (a[at] != b[at])
			end = at + 1;
	run->size = end - run->start;
	return run->size;
}
