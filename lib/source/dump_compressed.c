// SPDX-License-Identifier: GPL-2.0-only
/*
 * makedumpfile's compressed format, which QEMU writes too. After the headers come a
 * bitmap of the pages that were kept, a descriptor for each, and the pages.
 *
 * libkdumpfile reads the bitmap and unpacks the pages, but not from the dump's own
 * file: it cannot read a flattened one, takes what lies past the end of a cut one for
 * zeros, and prefers the page size in the kernel's note to QEMU's. It reads a sparse
 * copy in memory, the stage, which gets each page once that is known to be whole.
 */
#include <fcntl.h>
#include <libkdumpfile/kdumpfile.h>
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include "source/dump_memory.h"
#include "util/util.h"

#define SIGNATURE "KDUMP   "
#define OLDEST_VERSION 6 /* of 2013 */
#define MAX_BLOCK_SIZE 65536
#define READS_BETWEEN_SWEEPS 4096
#define LIBRARY_CACHE_PAGES 4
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

/* An extent's offset counts the bytes of the kept pages before it. */
struct compressed {
	kdump_ctx_t *libraries[MAX_THREADS]; /* one for each thread */
	u32 threads;
	u64 page_size;
	u64 bitmap,
		descriptors; /* their offsets, in the file and on the stage */
	int stage;
	u64 reads;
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

static bool put_on_stage(const struct compressed *state, u64 offset,
			 const void *bytes, size_t size)
{
	return pwrite(state->stage, bytes, size, offset) == (ssize_t)size;
}

/* It has the dump's layout and bitmap but no notes, then a slot for each thread's page. */
static int make_stage(const struct dump_file *file, struct compressed *state,
		      struct main_header *header, u64 pages)
{
	struct sub_header sub = { .pages = pages };

	state->page_size = header->block_size;
	state->bitmap = state->page_size * (1ULL + header->sub_header_blocks);
	state->descriptors =
		state->bitmap + state->page_size * header->bitmap_blocks;
	if (state->descriptors >= believable_size(file))
		return fail(CUT_BEFORE_PAGES);
	/* A 32-bit header has its block size here, and the library tries that first. */
	header->microseconds = 0;
	/* Later versions only add fields, and the library takes a huge one for big-endian. */
	header->version = OLDEST_VERSION;
	state->stage = memfd_create("dump", MFD_CLOEXEC);
	if (state->stage < 0 ||
	    ftruncate(state->stage,
		      file->size + MAX_THREADS * state->page_size) ||
	    !put_on_stage(state, 0, header, sizeof(*header)) ||
	    !put_on_stage(state, state->page_size, &sub, sizeof(sub)) ||
	    !dump_file_copy(file, state->bitmap,
			    state->descriptors - state->bitmap, state->stage))
		return fail("%m");
	return 0;
}

/* The library makes a new cache only when the size changes. */
static bool renew_cache(kdump_ctx_t *library)
{
	return !kdump_set_number_attr(library, "cache.size", 1) &&
	       !kdump_set_number_attr(library, "cache.size",
				      LIBRARY_CACHE_PAGES);
}

static int open_libraries(struct compressed *state)
{
	cpu_set_t cpus;

	state->threads = sched_getaffinity(0, sizeof(cpus), &cpus) ?
				 MAX_THREADS :
				 min_u64(CPU_COUNT(&cpus), MAX_THREADS);
	for (u32 i = 0; i < state->threads; i++) {
		kdump_ctx_t *library = state->libraries[i] = kdump_new();

		if (!library)
			return fail("%m");
		/* Only through a mapping does it see what is staged later. */
		if (kdump_set_number_attr(library, KDUMP_ATTR_FILE_MMAP_POLICY,
					  KDUMP_MMAP_ALWAYS) ||
		    !renew_cache(library) ||
		    kdump_open_fd(library, state->stage))
			return fail("its headers are damaged (%s)",
				    kdump_get_err(library));
	}
	return 0;
}

static bool unpack(kdump_ctx_t *library, u64 address, void *buffer, size_t size)
{
	if (!kdump_read(library, KDUMP_MACHPHYSADDR, address, buffer, &size))
		return true;
	/* After a damaged page, version 0.5.1 hands out cache entries without a buffer. */
	renew_cache(library);
	return false;
}

static int list_pages(struct dump_memory *memory, struct compressed *state)
{
	u64 room = (believable_size(&memory->file) - state->descriptors) /
		   sizeof(struct page_descriptor);
	u64 size = state->page_size, kept = 0;
	kdump_addr_t first, end = 0;
	kdump_attr_t bitmap;

	if (kdump_get_attr(state->libraries[0], KDUMP_ATTR_FILE_PAGEMAP,
			   &bitmap))
		return fail("its bitmap is damaged (%s)",
			    kdump_get_err(state->libraries[0]));
	for (first = 0; !kdump_bmp_find_set(bitmap.val.bitmap, &first);
	     first = end) {
		end = first;
		if (kdump_bmp_find_clear(bitmap.val.bitmap, &end) ||
		    end <= first)
			return fail("its bitmap is damaged");
		if (end - first > room - kept)
			return fail(CUT_BEFORE_PAGES);
		extents_add(&memory->extents,
			    (struct extent){ first * size, (end - first) * size,
					     kept * size });
		kept += end - first;
	}
	return 0;
}

static int open_compressed(struct dump_memory *memory)
{
	struct compressed *state = xcalloc(1, sizeof(*state));
	struct main_header header;
	struct sub_header sub;

	state->stage = -1;
	memory->format_state = state;
	if (read_headers(memory, &header, &sub) ||
	    make_stage(&memory->file, state, &header, sub.pages) ||
	    open_libraries(state))
		return -1;
	return list_pages(memory, state);
}

/* Copies the descriptor at @at to the stage, and its page to @slot. Returns an errno. */
static int stage_page(const struct dump_memory *memory, u64 at, u64 slot)
{
	const struct compressed *state = memory->format_state;
	struct page_descriptor page;
	u8 packed[MAX_BLOCK_SIZE];

	if (!dump_file_read(&memory->file, at, &page, sizeof(page)))
		return errno;
	/* When the disk fills up, makedumpfile leaves the rest of them blank. */
	if (!page.offset)
		return ENODATA;
	if (page.offset < state->descriptors || !page.size ||
	    page.size > state->page_size)
		return EIO;
	if (!dump_file_read(&memory->file, page.offset, packed, page.size))
		return errno;
	page.offset = slot;
	if (!put_on_stage(state, at, &page, sizeof(page)) ||
	    !put_on_stage(state, slot, packed, page.size))
		return EIO;
	return 0;
}

static void *unpack_share(void *argument)
{
	struct share *share = argument;
	const struct compressed *state = share->memory->format_state;
	u64 page_size = state->page_size;
	u64 slot = share->memory->file.size + share->number * page_size;

	for (size_t done = 0, size; done < share->part.size && !share->error;
	     done += size) {
		u64 index = (share->part.offset + done) / page_size;
		u64 address = share->part.start + done;

		size = min_u64(share->part.size - done,
			       page_size - address % page_size);
		share->error = stage_page(
			share->memory,
			state->descriptors +
				index * sizeof(struct page_descriptor),
			slot);
		if (!share->error &&
		    !unpack(state->libraries[share->number], address,
			    share->buffer + done, size))
			share->error = EIO;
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
	struct compressed *state = memory->format_state;

	/* A scan would otherwise leave every descriptor in memory. */
	if (++state->reads % READS_BETWEEN_SWEEPS == 0)
		fallocate(state->stage,
			  FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
			  state->descriptors, memory->file.size);
	unpack_in_parallel(&whole);
	memory->file.cut |= whole.error == ENODATA;
	errno = whole.error;
	return !whole.error;
}

static void close_compressed(struct dump_memory *memory)
{
	struct compressed *state = memory->format_state;

	for (int i = 0; i < MAX_THREADS && state->libraries[i]; i++)
		kdump_free(state->libraries[i]);
	if (state->stage >= 0)
		close(state->stage);
	free(state);
}

const struct dump_format compressed_dump = {
	.matches = is_compressed,
	.open = open_compressed,
	.read = read_compressed,
	.close = close_compressed,
};
