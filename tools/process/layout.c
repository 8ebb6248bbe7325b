// SPDX-License-Identifier: GPL-2.0-only

#include "process/layout.h"
#include "util/util.h"

/* Each mapping starts as a part without an image, until one claims it. */
struct scan {
	const struct process *process;
	struct layout *layout;
	struct image *generated;
};

const struct part *part_at(const struct layout *layout, u64 address)
{
	size_t count = vec_count_below(&layout->parts, address + 1);

	return count && address < layout->parts.items[count - 1].end ?
		       &layout->parts.items[count - 1] :
		       NULL;
}

static const struct mapped_file *file_of(struct scan *scan,
					 const struct mapping *mapping)
{
	struct layout *layout = scan->layout;

	vec_for_each(file, &layout->files)
		if (same_file((*file)->mapping, mapping) &&
		    !strcmp((*file)->mapping->path, mapping->path))
			return *file;
	vec_push(&layout->files, mapped_file_open(scan->process, mapping));
	return *vec_last(&layout->files);
}

static struct image *add_image(struct scan *scan, struct image image)
{
	if (image.file)
		image.name = strrchr(image.file->mapping->path, '/') + 1;
	vec_push(&scan->layout->images, xmemdup(&image, sizeof(image)));
	return *vec_last(&scan->layout->images);
}

/* Returns the index of the first part at or above @address. */
static size_t split_at(struct layout *layout, u64 address)
{
	size_t index = vec_count_below(&layout->parts, address);
	struct part *parts;

	if (!index || layout->parts.items[index - 1].end <= address)
		return index;
	vec_push(&layout->parts, (struct part){});
	parts = layout->parts.items;
	memmove(parts + index, parts + index - 1,
		(layout->parts.count - index) * sizeof(*parts));
	parts[index].offset += address - parts[index].start;
	parts[index].start = parts[index - 1].end = address;
	return index;
}

/* The pages that a segment's file contents take up in memory. */
static struct part segment_pages(const struct scan *scan,
				 const Elf64_Phdr *segment, u64 bias)
{
	u64 page = scan->process->page_size, start = segment->p_vaddr + bias;

	return (struct part){
		.start = start & -page,
		.end = align_up(start + segment->p_filesz, page),
		.offset = segment->p_offset & -page,
		.kind = segment->p_flags & PF_W ? PART_VARIABLE : PART_CONSTANT,
		.code = segment->p_flags & PF_X,
	};
}

/* The segment that @part maps, if the file is loaded with @bias; or NULL. */
static const Elf64_Phdr *segment_of(const struct scan *scan,
				    const struct mapped_file *file,
				    const struct part *part, u64 bias)
{
	vec_for_each(segment, &file->segments) {
		struct part pages = segment_pages(scan, segment, bias);

		if (part->start >= pages.start && part->start < pages.end &&
		    part->start - part->offset == pages.start - pages.offset)
			return segment;
	}
	return NULL;
}

static u64 bias_for(const Elf64_Phdr *segment, const struct part *part)
{
	return part->start - part->offset + segment->p_offset -
	       segment->p_vaddr;
}

/* A loader maps several segments; whoever else maps the file takes one piece. */
static bool is_loaded(const struct scan *scan, const struct mapped_file *file,
		      const struct part *first, u64 bias)
{
	const Elf64_Phdr *own = segment_of(scan, file, first, bias);
	u64 end = segment_pages(scan, vec_last(&file->segments), bias).end;

	for (const struct part *part = first + 1;
	     own && part <= vec_last(&scan->layout->parts) && part->start < end;
	     part++)
		if (same_file(part->mapping, first->mapping) &&
		    (segment_of(scan, file, part, bias) ?: own) != own)
			return true;
	return false;
}

static bool has_variables_at(const struct scan *scan,
			     const struct mapped_file *file, u64 bias)
{
	vec_for_each(part, &scan->layout->parts) {
		const Elf64_Phdr *segment =
			same_file(part->mapping, file->mapping) ?
				segment_of(scan, file, part, bias) :
				NULL;

		if (segment && segment->p_flags & PF_W &&
		    part->mapping->writable && !part->mapping->shared)
			return true;
	}
	return false;
}

/* If all but its variables was swapped, they still tell where the file's code belongs. */
static bool is_loaded_and_covered(const struct scan *scan,
				  const struct mapped_file *file,
				  const struct part *first, u64 bias)
{
	if (!segment_of(scan, file, first, bias))
		return false;
	vec_for_each(segment, &file->segments) {
		const struct part *cover =
			part_at(scan->layout, segment->p_vaddr + bias);

		if (segment->p_flags & PF_X && cover && cover->code &&
		    !cover->image)
			return has_variables_at(scan, file, bias);
	}
	return false;
}

static bool is_accessible(const struct mapping *mapping)
{
	return mapping->readable || mapping->executable;
}

/* Whether @part maps the file's bytes that belong at its place among @pages. */
static bool is_in_place(const struct part *part, const struct mapped_file *file,
			struct part pages)
{
	return same_file(part->mapping, file->mapping) &&
	       part->start - part->offset == pages.start - pages.offset;
}

/* A loader maps the whole file first, and then moves each segment into place. */
static bool is_half_mapped(const struct scan *scan,
			   const struct mapped_file *file, u64 bias)
{
	struct part pages =
		segment_pages(scan, vec_last(&file->segments), bias);
	const struct mapping *last =
		mapping_at(&scan->process->maps, pages.start);

	return last && same_file(last, file->mapping) &&
	       last->start - last->offset != pages.start - pages.offset;
}

/*
 * Whatever lies at these addresses is held to the file, or a page of code could
 * be swapped for an edited copy that passes as a JIT's. The file's own pages count
 * even while mprotect() bars them; other barred memory is a loader's reservation.
 */
static void claim(struct layout *layout, struct image *image, struct part pages)
{
	size_t first = split_at(layout, pages.start),
	       end = split_at(layout, pages.end);

	for (size_t i = first; i < end; i++) {
		struct part *part = &layout->parts.items[i];

		if (part->image || (!is_accessible(part->mapping) &&
				    !is_in_place(part, image->file, pages)))
			continue;
		part->code |= pages.code && !is_accessible(part->mapping);
		part->image = image;
		part->kind = pages.kind;
		part->offset = pages.offset + (part->start - pages.start);
		if (part->kind == PART_VARIABLE && !part->mapping->writable &&
		    part->end > image->file->relro.start + image->bias &&
		    part->start < image->file->relro.start + image->bias +
					  image->file->relro.size)
			part->kind = PART_RELRO;
	}
}

/* What is left of the loader's first mapping between two segments can look like one. */
static bool is_in_hole(const struct scan *scan, const struct mapped_file *file,
		       const struct part *part)
{
	vec_for_each(image, &scan->layout->images) {
		u64 address = part->start - (*image)->bias;

		if ((*image)->loaded && (*image)->file == file &&
		    address > file->segments.items[0].p_vaddr &&
		    address < vec_last(&file->segments)->p_vaddr)
			return true;
	}
	return false;
}

static bool claim_if_loaded(struct scan *scan, const struct mapped_file *file,
			    struct part *part)
{
	struct image image = { IMAGE_FILE, .file = file, .loaded = true };
	struct image *added;

	if (is_in_hole(scan, file, part))
		return false;
	vec_for_each(candidate, &file->segments) {
		image.bias = bias_for(candidate, part);
		if (!is_loaded(scan, file, part, image.bias) &&
		    !is_loaded_and_covered(scan, file, part, image.bias))
			continue;
		image.half_mapped = is_half_mapped(scan, file, image.bias);
		added = add_image(scan, image);
		vec_for_each(segment, &file->segments)
			claim(scan->layout, added,
			      segment_pages(scan, segment, image.bias));
		return true;
	}
	return false;
}

/* Such as the copy of its built-in functions that V8 maps beside its JIT code. */
static void claim_piece(struct scan *scan, const struct mapped_file *file,
			struct part *part)
{
	struct image image = { IMAGE_FILE, .file = file,
			       .bias = part->start - part->offset };

	vec_for_each(segment, &file->segments)
		if (segment->p_flags & PF_X &&
		    part->offset < segment->p_offset + segment->p_filesz &&
		    segment->p_offset <
			    part->offset + (part->end - part->start)) {
			image.bias = bias_for(segment, part);
			part->kind = segment->p_flags & PF_W ? PART_VARIABLE :
							       PART_CONSTANT;
		}
	part->image = add_image(scan, image);
}

static bool has_code(const struct process *process,
		     const struct mapped_file *file)
{
	vec_for_each(mapping, &process->maps)
		if (mapping->executable && same_file(mapping, file->mapping))
			return true;
	return false;
}

static void claim_lost(struct scan *scan, const struct mapped_file *file)
{
	struct image *image =
		add_image(scan, (struct image){ IMAGE_LOST, .file = file });

	vec_for_each(part, &scan->layout->parts)
		if (!part->image && is_accessible(part->mapping) &&
		    same_file(part->mapping, file->mapping)) {
			part->image = image;
			part->kind = part->mapping->writable ? PART_VARIABLE :
							       PART_CONSTANT;
		}
}

/* Memory that has a name in the maps, but nothing on a disk to answer to. */
static bool is_anonymous(const struct mapping *mapping)
{
	return !has_file(mapping) || !strcmp(mapping->path, "/dev/zero") ||
	       (mapping->deleted &&
		(mapping->shared || !strcmp(mapping->path, "/anon_hugepage")));
}

static void claim_by_file(struct scan *scan, struct part *part)
{
	const struct mapped_file *file = file_of(scan, part->mapping);

	/* Unread, a file may be a library even if other memory covers all its code. */
	if (file->fd < 0 && is_accessible(part->mapping) &&
	    (file->failed || has_code(scan->process, file)))
		claim_lost(scan, file);
	else if (file->fd >= 0 && !claim_if_loaded(scan, file, part) &&
		 part->code)
		claim_piece(scan, file, part);
}

static void claim_fileless(struct scan *scan, struct part *part)
{
	if (!strcmp(part->mapping->path, "[vdso]")) {
		part->image =
			add_image(scan, (struct image){ IMAGE_VDSO, "vdso",
							.bias = part->start });
		return;
	}
	if (!scan->generated)
		scan->generated = add_image(
			scan, (struct image){ IMAGE_GENERATED, .name = "jit" });
	part->image = scan->generated;
}

/* mprotect() splits a mapping, but an instruction can lie across the seam. */
static bool continues(const struct part *last, const struct part *part)
{
	return last->image == part->image && last->end == part->start &&
	       last->kind == part->kind && last->code == part->code &&
	       (part->image->file ?
			last->offset - last->start ==
				part->offset - part->start :
			!strcmp(last->mapping->path, part->mapping->path) &&
				last->mapping->shared == part->mapping->shared);
}

static void keep_claimed_parts(struct layout *layout)
{
	struct part *parts = layout->parts.items;
	size_t kept = 0;

	vec_for_each(part, &layout->parts)
		if (part->image && kept && continues(&parts[kept - 1], part))
			parts[kept - 1].end = part->end;
		else if (part->image)
			parts[kept++] = *part;
	layout->parts.count = kept;
}

static void put_program_first(struct layout *layout, u64 entry)
{
	const struct part *part = part_at(layout, entry);

	vec_for_each(image, &layout->images)
		if (part && *image == part->image) {
			struct image *program = *image;

			*image = layout->images.items[0];
			layout->images.items[0] = program;
		}
}

/* [vsyscall] is emulated by the kernel, and is no part of the address space. */
static void list_parts(struct layout *layout, const struct process *process)
{
	vec_for_each(mapping, &process->maps)
		if ((is_accessible(mapping) || has_file(mapping)) &&
		    strcmp(mapping->path, "[vsyscall]") != 0)
			vec_push(&layout->parts,
				 (struct part){ mapping->start, mapping->end,
						mapping->offset,
						.mapping = mapping,
						.code = mapping->executable });
}

void layout_find(struct layout *layout, const struct process *process)
{
	struct scan scan = { process, layout, NULL };

	*layout = (struct layout){};
	/* Each mapped file stays open, and a process can have thousands. */
	raise_file_limit();
	list_parts(layout, process);
	/* By index: a claim can split parts. */
	for (size_t i = 0; i < layout->parts.count; i++) {
		struct part *part = &layout->parts.items[i];

		if (!part->image && !is_anonymous(part->mapping) &&
		    (part->code || !part->mapping->shared))
			claim_by_file(&scan, part);
	}
	vec_for_each(part, &layout->parts)
		if (!part->image && part->code)
			claim_fileless(&scan, part);
	keep_claimed_parts(layout);
	vec_for_each(part, &layout->parts)
		vec_push(&part->image->parts, part);
	put_program_first(layout, process->entry);
}

u64 end_of_file_in(const struct process *process, const struct part *part)
{
	u64 size = part->image->file->size;

	size -= min_u64(size, part->offset);
	return part->start + min_u64(align_up(size, process->page_size),
				     part->end - part->start);
}

void layout_free(struct layout *layout)
{
	vec_for_each(file, &layout->files)
		mapped_file_close(*file);
	vec_for_each(image, &layout->images) {
		vec_free(&(*image)->parts);
		free(*image);
	}
	vec_free(&layout->files);
	vec_free(&layout->images);
	vec_free(&layout->parts);
}
