// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>

#include "process/snapshot.h"
#include "snapshot/elf_writer.h"
#include "util/text.h"

struct snapshot {
	struct process process;
	struct layout layout;
	struct elf_writer writer;
	process_warning *warn;
	VEC(struct copy *) copies;
};

struct copy {
	u64 start;
	struct blob blob;
};

static int read_copy(void *context, u64 address, void *buffer, size_t size)
{
	const struct copy *copy = context;

	memcpy(buffer, copy->blob.bytes + (address - copy->start), size);
	return 0;
}

/* Takes over @blob. */
static void add_region(struct snapshot *snapshot, const struct part *part,
		       u64 start, struct blob blob)
{
	struct copy *copy =
		xmemdup(&(struct copy){ start, blob }, sizeof(*copy));
	char *name = xasprintf("%s.%s",
			       part->code		? ".text" :
			       part->kind == PART_RELRO ? ".relro" :
							  ".rodata",
			       part->image->name);

	vec_push(&snapshot->copies, copy);
	elf_writer_add_region(
		&snapshot->writer,
		(struct writer_region){ start, blob.size, name,
					PF_R | (part->code ? PF_X : 0),
					read_copy, copy });
	free(name);
}

/* What cannot be read is left out: zeros in its place would pass for code. */
static void add_range(struct snapshot *snapshot, const struct part *part,
		      struct vp_range range)
{
	struct process_piece piece = { .range.start = range.start };

	while (process_next_piece(&snapshot->process, range.start + range.size,
				  &piece))
		if (piece.bytes.size)
			add_region(snapshot, part, piece.range.start,
				   piece.bytes);
		else
			snapshot->warn("leaving out %" PRIu64
				       " bytes at 0x%" PRIx64
				       " (%s), which cannot be read.",
				       piece.range.size, piece.range.start,
				       part->image->name);
}

/* Only there is a page that was never touched sure to be empty. */
static bool is_plain_memory(const struct mapping *mapping)
{
	return !*mapping->path || starts_with(mapping->path, "[anon:");
}

/* A JIT reserves far more than it uses, and reading would map it all in. */
static void add_part(struct snapshot *snapshot, const struct part *part)
{
	struct vp_range run = { part->start, 0 };

	if (part->image->kind != IMAGE_GENERATED ||
	    !is_plain_memory(part->mapping))
		add_range(snapshot, part,
			  (struct vp_range){ part->start,
					     part->end - part->start });
	else
		while (next_touched_run(&snapshot->process, part->end, &run))
			add_range(snapshot, part, run);
}

/* Of several names for one address, objdump and gdb show the global one. */
static void add_symbols(struct snapshot *snapshot, const struct image *image)
{
	struct symbols symbols = {};

	if (image->kind == IMAGE_LOST)
		snapshot->warn("no symbols for %s: %s.", image->name,
			       image->file->problem);
	load_image_symbols(&snapshot->process, &snapshot->layout, image,
			   &symbols, snapshot->warn);
	vec_for_each(symbol, &symbols.all)
		elf_writer_add_symbol(&snapshot->writer, symbol->name,
				      symbol->address, symbol->size,
				      symbol_below(&symbols, symbol->address) ==
					      symbol);
	symbols_free(&symbols);
}

static int capture(struct snapshot *snapshot)
{
	layout_find(&snapshot->layout, &snapshot->process);
	vec_for_each(part, &snapshot->layout.parts)
		if (part->code || part->kind != PART_VARIABLE)
			add_part(snapshot, part);
	if (process_check_alive(&snapshot->process))
		return -1;
	vec_for_each(image, &snapshot->layout.images)
		add_symbols(snapshot, *image);
	return 0;
}

int save_process(pid_t pid, const char *path, process_warning *warn)
{
	struct snapshot snapshot = { .writer = { .type = ET_EXEC,
						 .machine = NATIVE_MACHINE },
				     .warn = warn };
	int result = process_open(&snapshot.process, pid) ?:
			     capture(&snapshot)		  ?:
			     elf_writer_save(&snapshot.writer, path);

	vec_for_each(copy, &snapshot.copies) {
		blob_free(&(*copy)->blob);
		free(*copy);
	}
	vec_free(&snapshot.copies);
	elf_writer_free(&snapshot.writer);
	layout_free(&snapshot.layout);
	process_close(&snapshot.process);
	return result;
}
