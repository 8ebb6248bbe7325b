// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "image/search.h"
#include "process/inspection.h"

static void add_gap(struct reading *reading, u64 start, u64 end,
		    enum gap_kind kind, const char *reason)
{
	if (start < end)
		vec_push(&reading->gaps, (struct gap){ reading->object,
						       { start, end - start },
						       kind,
						       reason });
}

void discard_reading(struct reading *reading, enum gap_kind kind,
		     const char *reason)
{
	vec_for_each(area, &reading->object->areas)
		add_gap(reading, area->start, area->start + area->size, kind,
			reason);
	vec_for_each(range, &reading->object->unchanged)
		add_gap(reading, range->start, range->start + range->size, kind,
			reason);
	vec_for_each(range, &reading->unread)
		add_gap(reading, range->start, range->start + range->size, kind,
			reason);
	vec_free(&reading->unread);
	object_drop_findings(reading->object);
}

static void add_live_bytes(struct reading *reading, const struct part *part,
			   u64 start, u64 end)
{
	struct process_piece piece = { .range.start = start };

	while (process_next_piece(reading->inspection->process, end, &piece))
		if (piece.bytes.size)
			object_add_area(reading->object, piece.range.start,
					piece.bytes, part->code);
		else
			vec_push(&reading->unread, piece.range);
}

static void keep_both_sides(struct reading *reading, const struct part *part,
			    u64 start, u64 end)
{
	const struct mapped_file *file = part->image->file;
	u64 size = end - start, offset = part->offset + (start - part->start);

	if (size && !read_fully(file->fd,
				object_add_zeros(reading->object, start, size),
				min_u64(size, file->size - offset), offset))
		add_gap(reading, start, end, GAP_FAILED,
			verdict_text(reading->inspection->verdict,
				     "%s cannot be read: %m", file->path));
	else
		add_live_bytes(reading, part, start, end);
}

/* Whoever maps a file by hand may map more than it holds; a loader does not. */
static void read_with_file(struct reading *reading, const struct part *part)
{
	const struct process *process = reading->inspection->process;
	const struct mapped_file *file = part->image->file;
	struct verdict *verdict = reading->inspection->verdict;
	u64 end = end_of_file_in(process, part);

	for (u64 at = part->start; at < end;) {
		struct vp_range same = next_unchanged(process, part, at, end);

		keep_both_sides(reading, part, at, same.start);
		if (same.size)
			vec_push(&reading->object->unchanged, same);
		at = same.start + same.size;
	}
	if (end < part->end)
		add_gap(reading, end, part->end,
			part->image->loaded ? GAP_FAILED : GAP_EXCUSED,
			verdict_text(verdict, "%s is cut short", file->path));
}

static const char *why_fileless(struct verdict *verdict,
				const struct mapping *mapping)
{
	if (is_uprobe_page(mapping))
		return verdict_text(verdict,
				    "%s, the kernel's own page, has no file",
				    mapping->path);
	return verdict_text(verdict,
			    "JIT or other generated code%s%s has no file",
			    *mapping->path ? " in " : "", mapping->path);
}

static void read_part(struct reading *reading, const struct part *part)
{
	struct verdict *verdict = reading->inspection->verdict;
	const struct image *image = reading->image;

	if (image->kind == IMAGE_GENERATED)
		add_gap(reading, part->start, part->end, GAP_EXCUSED,
			why_fileless(verdict, part->mapping));
	else if (part->kind != PART_CONSTANT && part->code)
		add_gap(reading, part->start, part->end, GAP_EXCUSED,
			verdict_text(verdict,
				     "writable data of %s is executable",
				     image->name));
	else if (part->kind == PART_CONSTANT && image->kind == IMAGE_LOST)
		add_gap(reading, part->start, part->end,
			image->file->failed ? GAP_FAILED : GAP_NO_FILE,
			image->file->problem);
	else if (part->kind == PART_CONSTANT && !part->code &&
		 image->half_mapped)
		add_gap(reading, part->start, part->end, GAP_EXCUSED,
			verdict_text(verdict, "%s is still being loaded",
				     image->name));
	else if (part->kind == PART_CONSTANT)
		read_with_file(reading, part);
}

static void add_live_vdso(struct reading *reading, const struct part *part)
{
	u64 end = min_u64(part->end,
			  part->start + reading->object->spans.items[0].size);

	add_live_bytes(reading, part, part->start, end);
	add_gap(reading, end, part->end, GAP_EXCUSED,
		"the vDSO's original is missing: it ends here");
}

static int read_vdso(struct reading *reading,
		     const struct verify_options *options)
{
	const struct part *part = reading->image->parts.items[0];
	struct verdict *verdict = reading->inspection->verdict;
	struct object *object = reading->object;
	struct kernel_file file;
	int result = open_running_kernel(options->vmlinux, &file);
	/* Some distributions let only root read the kernel's image. */
	bool out_of_reach = result == KERNEL_HAS_NO_FILE ||
			    (result && geteuid());

	result = result ?: load_vdso(&file, object);
	if (!result ||
	    (out_of_reach && !load_own_vdso(object, part->end - part->start)))
		add_live_vdso(reading, part);
	else
		add_gap(reading, part->start, part->end, GAP_FAILED,
			verdict_text(verdict,
				     "the vDSO's original is missing: %s",
				     last_error()));
	if (!result && replay_vdso(&file, verdict, object))
		discard_reading(reading, GAP_FAILED,
				verdict_text(verdict, "the vDSO: %s",
					     last_error()));
	kernel_file_close(&file);
	return result && options->vmlinux ? -1 : 0;
}

static struct object *new_object(const struct image *image)
{
	struct object *object = object_new(image->name);

	object->bias = image->bias;
	if (image->kind == IMAGE_FILE)
		object->path = xstrdup(image->file->path);
	if (image->file && image->file->elf)
		object->build_id = build_id_of(image->file->elf);
	symbols_finish(&object->symbols);
	return object;
}

int read_image(struct reading *reading, const struct verify_options *options)
{
	if (reading->object)
		object_free(reading->object);
	vec_free(&reading->gaps);
	vec_free(&reading->unread);
	reading->object = new_object(reading->image);
	if (reading->image->kind == IMAGE_VDSO)
		return read_vdso(reading, options);
	vec_for_each(part, &reading->image->parts)
		read_part(reading, *part);
	return 0;
}

void reading_free(struct reading *reading)
{
	vec_free(&reading->gaps);
	vec_free(&reading->unread);
}
