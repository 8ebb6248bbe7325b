// SPDX-License-Identifier: GPL-2.0-only
/*
 * makedumpfile's compressed format, which QEMU writes too. After the headers come a
 * bitmap of the pages that were kept, a descriptor for each, and the pages.
 */
#include <lzo/lzo1x.h>
#include <pthread.h>
#include <sched.h>
#include <snappy-c.h>
#include <zlib.h>
#include <zstd.h>

#include "source/dump_memory.h"
#include "util/util.h"

#define SIGNATURE "KDUMP   "
#define OLDEST_VERSION 6 /* of 2013 */
#define MAX_BLOCK_SIZE 65536
#define BITMAP_WORDS_AT_ONCE 8192
#define MAX_THREADS 4
#define BYTES_WORTH_A_THREAD (128 << 10)
#define CUT_BEFORE_PAGES "it is cut short, before its first page"

/* As a 64-bit machine writes it. */
struct main_header {
	char signature[8];
	u32 version;
	char utsname[6][65];
	u64 seconds, microseconds;
	u32 status;
	u32 block_size; /* also the size of a page */
	u32 sub_header_blocks;
	u32 bitmap_blocks;
	u32 pages_32_bit;
};

struct sub_header {
	u64 phys_base;
	u32 dump_level;
	u32 split;
	u64 first_page, end_page;
	u64 vmcoreinfo_offset, vmcoreinfo_size;
	u64 notes_offset, notes_size;
	u64 erased_offset, erased_size;
	u64 first_page_64, end_page_64, pages;
};

struct page_descriptor {
	u64 offset;
	u32 size;
	u32 compression;
	u64 page_flags;
};

enum compression {
	PAGE_RAW = 0,
	PAGE_ZLIB = 0x1,
	PAGE_LZO = 0x2,
	PAGE_SNAPPY = 0x4,
	PAGE_ZSTD = 0x20,
};

/* An extent's offset counts the bytes of the kept pages before it. */
struct compressed {
	u32 threads;
	u64 page_size;
	u64 descriptors; /* their offset in the file */
	u64 kept; /* pages */
};

/* One thread's share of a read. */
struct share {
	const struct dump_memory *memory;
	u32 number;
	struct extent part;
	u8 *buffer;
	int error;
};

static bool is_compressed(const u8 *head, size_t size)
{
	return size >= strlen(SIGNATURE) &&
	       !memcmp(head, SIGNATURE, strlen(SIGNATURE));
}

static bool is_page_size(u64 size)
{
	return size >= FRAME_SIZE && size <= MAX_BLOCK_SIZE &&
	       !(size & (size - 1));
}

/* A flattened file can have holes, but no sound one is mostly holes. */
static u64 believable_size(const struct dump_file *file)
{
	return min_u64(file->size, 2 * file->stored_size);
}

static int read_headers(struct dump_memory *memory, struct main_header *header,
			struct sub_header *sub)
{
	if (dump_read_header(memory, 0, header, sizeof(*header)))
		return -1;
	if (!is_page_size(header->block_size) || !header->sub_header_blocks)
		return fail(
			"it is the dump of a 32-bit or big-endian machine, or its header is damaged; only x86-64 and arm64 kernels can be checked");
	if (header->version < OLDEST_VERSION)
		return fail(
			"its format is version %u, and this program knows %d and later; use a newer makedumpfile",
			header->version, OLDEST_VERSION);
	if (dump_read_header(memory, header->block_size, sub, sizeof(*sub)))
		return -1;
	if (sub->split)
		return fail(
			"it is one part of a split dump; join the parts with \"makedumpfile --reassemble PART... DUMP\"");
	return dump_add_notes(memory, sub->notes_offset, sub->notes_size);
}

/* Returns false if the file has no room for their descriptors. */
static bool add_pages(struct dump_memory *memory, u64 first, u64 count)
{
	struct compressed *state = memory->format_state;
	struct extent *last =
		memory->extents.count ? vec_last(&memory->extents) : NULL;
	u64 size = state->page_size;

	if (last && last->start + last->size == first * size)
		last->size += count * size;
	else
		extents_add(&memory->extents,
			    (struct extent){ first * size, count * size,
					     state->kept * size });
	state->kept += count;
	return state->descriptors +
		       state->kept * sizeof(struct page_descriptor) <=
	       believable_size(&memory->file);
}

/* @bits stand for the pages from @first on. */
static bool add_word(struct dump_memory *memory, u64 first, u64 bits)
{
	while (bits) {
		u32 start = __builtin_ctzll(bits);
		u64 rest = bits & (bits + (1ULL << start));

		if (!add_pages(memory, first + start,
			       __builtin_popcountll(bits ^ rest)))
			return false;
		bits = rest;
	}
	return true;
}

static int list_pages(struct dump_memory *memory, u64 bitmap, u64 pages)
{
	u64 words[BITMAP_WORDS_AT_ONCE];

	for (u64 page = 0; page < pages; page += 64) {
		size_t index = page / 64 % ARRAY_SIZE(words);

		if (!index &&
		    !dump_file_read_sparse(&memory->file, bitmap + page / 8,
					   words, sizeof(words)))
			return fail("%m");
		if (pages - page < 64)
			words[index] &= (1ULL << (pages - page)) - 1;
		if (!add_word(memory, page, words[index]))
			return fail(CUT_BEFORE_PAGES);
	}
	return 0;
}

/* The first of the two bitmaps has the pages that exist, and the second those that were kept. */
static int open_compressed(struct dump_memory *memory)
{
	struct compressed *state = xcalloc(1, sizeof(*state));
	struct main_header header;
	struct sub_header sub;
	u64 bitmap_size;
	cpu_set_t cpus;

	memory->format_state = state;
	if (read_headers(memory, &header, &sub))
		return -1;
	state->threads = sched_getaffinity(0, sizeof(cpus), &cpus) ?
				 MAX_THREADS :
				 min_u64(CPU_COUNT(&cpus), MAX_THREADS);
	state->page_size = header.block_size;
	bitmap_size = state->page_size * header.bitmap_blocks / 2;
	state->descriptors =
		state->page_size * (1ULL + header.sub_header_blocks) +
		2 * bitmap_size;
	if (state->descriptors >= believable_size(&memory->file))
		return fail(CUT_BEFORE_PAGES);
	if (sub.pages > 8 * bitmap_size)
		return fail("its headers are damaged: its bitmap is too small");
	return list_pages(memory, state->descriptors - bitmap_size, sub.pages);
}

/* Returns whether that gives exactly @wanted bytes. */
static bool unpack_page(const struct page_descriptor *page, const u8 *packed,
			u8 *plain, size_t wanted)
{
	size_t size = wanted;

	switch (page->compression) {
	case PAGE_RAW:
		memcpy(plain, packed, page->size);
		return page->size == wanted;
	case PAGE_ZLIB:
		return uncompress(plain, &size, packed, page->size) == Z_OK &&
		       size == wanted;
	case PAGE_LZO:
		return lzo1x_decompress_safe(packed, page->size, plain, &size,
					     NULL) == LZO_E_OK &&
		       size == wanted;
	case PAGE_SNAPPY:
		return snappy_uncompress((const char *)packed, page->size,
					 (char *)plain, &size) == SNAPPY_OK &&
		       size == wanted;
	case PAGE_ZSTD:
		return ZSTD_decompress(plain, size, packed, page->size) ==
		       wanted;
	default:
		return false;
	}
}

/* Reads the kept page with that number. Returns an errno. */
static int read_page(const struct dump_memory *memory, u64 index, u8 *plain)
{
	const struct compressed *state = memory->format_state;
	struct page_descriptor page;
	u8 packed[MAX_BLOCK_SIZE];

	if (!dump_file_read(&memory->file,
			    state->descriptors + index * sizeof(page), &page,
			    sizeof(page)))
		return errno;
	/* When the disk fills up, makedumpfile leaves the rest of them blank. */
	if (!page.offset)
		return ENODATA;
	if (page.offset < state->descriptors || page.size > state->page_size)
		return EIO;
	if (!dump_file_read(&memory->file, page.offset, packed, page.size))
		return errno;
	return unpack_page(&page, packed, plain, state->page_size) ? 0 : EIO;
}

static void *unpack_share(void *argument)
{
	struct share *share = argument;
	const struct compressed *state = share->memory->format_state;
	u8 page[MAX_BLOCK_SIZE];

	for (size_t done = 0, size; done < share->part.size; done += size) {
		u64 at = share->part.offset + done;
		u64 within = at % state->page_size;

		size = min_u64(share->part.size - done,
			       state->page_size - within);
		share->error =
			read_page(share->memory, at / state->page_size, page);
		if (share->error)
			break;
		memcpy(share->buffer + done, page + within, size);
	}
	return NULL;
}

/* Hands all but one thread's pages on to a new thread. No page is in two shares. */
static void *unpack_in_parallel(void *argument)
{
	struct share *share = argument, rest = *share;
	const struct compressed *state = share->memory->format_state;
	u64 start = share->part.start, size = share->part.size;
	u64 mine = max_u64(size / (state->threads - share->number),
			   BYTES_WORTH_A_THREAD);
	pthread_t thread;

	mine = align_up(start + mine, state->page_size) - start;
	if (mine >= size)
		return unpack_share(share);
	rest.number++;
	rest.part = (struct extent){ start + mine, size - mine,
				     share->part.offset + mine };
	rest.buffer += mine;
	if (pthread_create(&thread, NULL, unpack_in_parallel, &rest))
		return unpack_share(share);
	share->part.size = mine;
	unpack_share(share);
	pthread_join(thread, NULL);
	share->error = share->error ?: rest.error;
	return NULL;
}

/* On one CPU, unpacking a kernel's pages takes longer than checking them. */
static bool read_compressed(struct dump_memory *memory, struct extent part,
			    void *buffer)
{
	struct share whole = { .memory = memory,
			       .part = part,
			       .buffer = buffer };

	unpack_in_parallel(&whole);
	memory->file.cut |= whole.error == ENODATA;
	errno = whole.error;
	return !whole.error;
}

const struct dump_format compressed_dump = {
	.matches = is_compressed,
	.open = open_compressed,
	.read = read_compressed,
};
