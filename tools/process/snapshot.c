// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>

#include "check/compare.h"
#include "process/inspection.h"
#include "process/pid.h"
#include "snapshot/elf_writer.h"
#include "util/util.h"

/* One part of the process, as last read. */
struct copy {
	const struct part *part;
	VEC(struct process_piece) pieces;
	bool unmapped;
	bool in_doubt;
	bool done;
};

struct snapshot {
	struct process process;
	struct layout layout;
	struct elf_writer writer;
	process_warning *warn;
	VEC(struct copy) copies;
	bool incomplete;
};

static void drop_pieces(struct copy *copy)
{
	vec_for_each(piece, &copy->pieces)
		blob_free(&piece->bytes);
	vec_free(&copy->pieces);
}

static void read_range(const struct process *process, struct copy *copy,
		       u64 start, u64 end)
{
	struct process_piece piece = { .range.start = start };

	while (process_next_piece(process, end, &piece))
		vec_push(&copy->pieces, piece);
}

/* Only there is a page that was never touched sure to be empty. */
static bool is_plain_memory(const struct mapping *mapping)
{
	return !*mapping->path || starts_with(mapping->path, "[anon:");
}

/* A JIT reserves far more than it uses, and reading would map it all in. */
static void read_part(const struct process *process, struct copy *copy)
{
	const struct part *part = copy->part;
	const struct image *image = part->image;
	struct vp_range run = { part->start, 0 };

	drop_pieces(copy);
	if (image->kind == IMAGE_GENERATED && is_plain_memory(part->mapping))
		while (next_touched_run(process, part->end, false, &run))
			read_range(process, copy, run.start,
				   run.start + run.size);
	else if (image->kind == IMAGE_FILE && !image->loaded)
		read_range(process, copy, part->start,
			   end_of_file_in(process, part));
	else
		read_range(process, copy, part->start, part->end);
}

/* The offset of the first byte that the file does not vouch for, or its size. */
static u64 first_foreign_byte(const struct part *part,
			      const struct process_piece *piece)
{
	const struct mapped_file *file = part->image->file;
	u64 offset = part->offset + (piece->range.start - part->start);
	u64 size = piece->bytes.size, first = 0;
	struct blob disk;

	if (part->kind != PART_CONSTANT || offset >= file->size)
		return 0;
	disk = blob_new(size);
	if (read_fully(file->fd, disk.bytes, min_u64(size, file->size - offset),
		       offset))
		first = next_difference(disk.bytes, piece->bytes.bytes, 0,
					size);
	blob_free(&disk);
	return first;
}

/* Bytes that are not the file's may be those of another that took its address. */
static void collect_doubts(const struct process *process, struct copy *copy,
			   doubt_list *doubts)
{
	vec_for_each(piece, &copy->pieces) {
		struct doubt doubt = { piece->range.start, .owner = copy };
		u64 first;

		if (piece->bytes.size) {
			if (!copy->part->image->file)
				continue;
			first = first_foreign_byte(copy->part, piece);
			if (first == piece->bytes.size)
				continue;
			doubt.address += first;
			doubt.bytes = piece->bytes.bytes + first;
			doubt.size = piece->bytes.size - first;
		}
		add_doubt(doubts, process, doubt);
	}
}

/* Reads each part that is not done. Returns whether all are now, or -1. */
static int attempt(struct snapshot *snapshot)
{
	doubt_list doubts = {};
	bool all_done = true;
	int result;

	vec_for_each(copy, &snapshot->copies)
		if (!copy->done) {
			read_part(&snapshot->process, copy);
			collect_doubts(&snapshot->process, copy, &doubts);
			copy->in_doubt = false;
		}
	result = watch_doubts(&doubts, &snapshot->process, &snapshot->layout);
	vec_for_each(doubt, &doubts) {
		struct copy *copy = doubt->owner;

		copy->unmapped |= doubt->moved;
		copy->in_doubt |= !doubt->bytes ||
				  (doubt->changed && !doubt->always_private);
	}
	vec_free(&doubts);
	vec_for_each(copy, &snapshot->copies) {
		copy->done = copy->unmapped || !copy->in_doubt;
		all_done &= copy->done;
	}
	return result ?: all_done;
}

static int read_piece(void *context, u64 address, void *buffer, size_t size)
{
	const struct process_piece *piece = context;

	memcpy(buffer, piece->bytes.bytes + (address - piece->range.start),
	       size);
	return 0;
}

static void add_region(struct snapshot *snapshot, const struct part *part,
		       struct process_piece *piece)
{
	char *name = xasprintf("%s.%s",
			       part->code		? ".text" :
			       part->kind == PART_RELRO ? ".relro" :
							  ".rodata",
			       part->image->name);

	elf_writer_add_region(
		&snapshot->writer,
		(struct writer_region){ piece->range.start, piece->range.size,
					name, PF_R | (part->code ? PF_X : 0),
					read_piece, piece });
	free(name);
}

static void leave_out(const struct snapshot *snapshot, const struct part *part,
		      struct vp_range range, const char *why)
{
	snapshot->warn("leaving out %" PRIu64 " bytes at 0x%" PRIx64
		       " (%s), which %s.",
		       range.size, range.start, part->image->name, why);
}

/* What cannot be read is left out: zeros in its place would pass for code. */
static void add_copy(struct snapshot *snapshot, const struct copy *copy)
{
	const struct part *part = copy->part;

	vec_for_each(piece, &copy->pieces)
		if (copy->unmapped)
			leave_out(snapshot, part, piece->range,
				  "were unmapped meanwhile");
		else if (piece->bytes.size)
			add_region(snapshot, part, piece);
		else
			leave_out(snapshot, part, piece->range,
				  "cannot be read");
	if (!copy->done) {
		snapshot->warn("%s could not be read whole and unchanging.",
			       part->image->name);
		snapshot->incomplete = true;
	}
}

/* Of several names for one address, objdump and gdb show the global one. */
static void add_symbols(struct snapshot *snapshot, const struct image *image)
{
	struct symbols symbols = {};

	if (image->kind == IMAGE_LOST) {
		snapshot->warn("no symbols for %s: %s.", image->name,
			       image->file->problem);
		snapshot->incomplete |= image->file->failed;
	}
	if (!load_image_symbols(&snapshot->process, &snapshot->layout, image,
				&symbols, snapshot->warn)) {
		snapshot->warn("the symbols of %s could not all be read.",
			       image->name);
		snapshot->incomplete = true;
	}
	vec_for_each(symbol, &symbols.all)
		elf_writer_add_symbol(&snapshot->writer, symbol->name,
				      symbol->address, symbol->size,
				      symbol_below(&symbols, symbol->address) ==
					      symbol);
	symbols_free(&symbols);
}

static int capture(struct snapshot *snapshot)
{
	int result = 0;

	layout_find(&snapshot->layout, &snapshot->process);
	vec_for_each(part, &snapshot->layout.parts)
		if ((part->code || part->kind != PART_VARIABLE) &&
		    !is_uprobe_page(part->mapping))
			vec_push(&snapshot->copies,
				 (struct copy){ .part = part });
	for (int number = 0; !result && number < MAX_ATTEMPTS; number++)
		result = attempt(snapshot);
	if (result < 0)
		return -1;
	vec_for_each(copy, &snapshot->copies)
		add_copy(snapshot, copy);
	vec_for_each(image, &snapshot->layout.images)
		add_symbols(snapshot, *image);
	snapshot->writer.machine = snapshot->process.arch->machine;
	return process_check_alive(&snapshot->process);
}

int save_process(pid_t pid, const char *path, process_warning *warn)
{
	struct snapshot snapshot = { .writer.type = ET_EXEC, .warn = warn };
	int result = process_open(&snapshot.process, pid) ?:
			     capture(&snapshot)		  ?:
			     elf_writer_save(&snapshot.writer, path);

	if (!result && snapshot.incomplete)
		result = fail(
			"%s is saved, but lacks what is named above. Try again for a whole snapshot.",
			path);
	vec_for_each(copy, &snapshot.copies)
		drop_pieces(copy);
	vec_free(&snapshot.copies);
	elf_writer_free(&snapshot.writer);
	layout_free(&snapshot.layout);
	process_close(&snapshot.process);
	return result;
}
