// SPDX-License-Identifier: GPL-2.0-only
#include "image/kernel_file.h"
#include "replay/link.h"

#define PAGE 4096

static int load_symbols(const struct check *check, struct object *kernel)
{
	u64 slide = check->live->kernel.slide;

	vec_for_each(span, &kernel->spans) {
		struct kallsyms_haystack haystack = {
			span->bytes, span->size, span->start - slide,
			check->live->kernel.text - slide,
			check->live->stext - slide
		};

		if (kallsyms_extract(&haystack, slide, &kernel->symbols))
			return 0;
	}
	return fail(
		"its kallsyms is damaged, or has a layout that this program does not know");
}

static struct types *load_types(const struct check *check)
{
	u64 start = kernel_symbol(check, "__start_BTF");
	u64 size = kernel_symbol(check, "__stop_BTF") - start;

	return types_new(object_bytes(check->kernel, start, size), size);
}

static void load_sections(const struct check *check, struct object *kernel)
{
	struct elf_section section = {};

	while (check->file->elf && elf_next_section(check->file->elf, &section))
		if (section.header.sh_flags & SHF_ALLOC)
			object_add_section(kernel, section.name,
					   section.header.sh_addr +
						   kernel->bias,
					   section.header.sh_size);
}

static int find_range(const struct check *check, const char *first,
		      const char *last, struct vp_range *range)
{
	const u64 largest_image = 1ULL << 30;
	u64 start = kernel_symbol(check, first),
	    end = kernel_symbol(check, last);

	if (!start || end < start ||
	    !fits(start - check->live->kernel.text, end - start, largest_image))
		return fail("its kallsyms lacks %s or %s", first, last);
	*range = (struct vp_range){ start, end - start };
	return 0;
}

/* A range can end with padding that is in no segment of the file. */
static void add_range_and_tail(struct check *check, u64 start, u64 end,
			       bool code)
{
	struct object *kernel = check->kernel;
	u64 tail = end;

	vec_push(&kernel->due, (struct vp_range){ start, end - start });
	vec_for_each(span, &kernel->spans)
		if (in_span(start, span->start, span->size) &&
		    end - (span->start + span->size) < PAGE)
			tail = span->start + span->size;
	add_live_range(check, kernel, (struct vp_range){ start, tail - start },
		       code);
	if (tail == end)
		return;
	if (!object_bytes(kernel, tail, end - tail))
		object_add_zeros(kernel, tail, end - tail);
	add_live_range(check, kernel, (struct vp_range){ tail, end - tail },
		       code);
}

static void add_constants(struct check *check, u64 start, u64 end,
			  bool code_only)
{
	struct vp_range range = { start, end - start };

	if (!code_only) {
		add_range_and_tail(check, start, end, false);
		return;
	}
	vec_push(&check->kernel->due, range);
	verdict_add_gap(
		check->verdict, check->kernel, range, GAP_WITHHELD,
		"withheld: constants, as the kernel lacks CONFIG_KALLSYMS_ALL");
}

/* The ranges come from the file: the live side must not choose what is checked. */
static int add_areas(struct check *check, bool code_only)
{
	struct vp_range image, text, rodata, sealed;

	if (find_range(check, "_text", "_end", &image) ||
	    find_range(check, "_stext", "_etext", &text) ||
	    find_range(check, "__start_rodata", "__end_rodata", &rodata) ||
	    find_range(check, "__start_ro_after_init", "__end_ro_after_init",
		       &sealed))
		return -1;
	if (!fits(sealed.start - rodata.start, sealed.size, rodata.size))
		return fail("its ro_after_init lies outside its rodata");
	vec_push(&check->verdict->extents,
		 (struct extent){ image.start, image.size, check->kernel });
	check->verdict->ro_after_init = sealed;
	check->text = text;
	add_range_and_tail(check, text.start, text.start + text.size, true);
	add_constants(check, rodata.start, sealed.start, code_only);
	add_constants(check, sealed.start + sealed.size,
		      rodata.start + rodata.size, code_only);
	return 0;
}

void drop_unwind_tables(const struct object *kernel)
{
	vec_for_each(section, &kernel->sections) {
		u8 *bytes = object_bytes(kernel, section->start, section->size);

		if (bytes && starts_with(section->name, ".orc_unwind") &&
		    section->start >=
			    (symbol_address(&kernel->symbols, "_edata") ?:
				     UINT64_MAX))
			release_pages(bytes, bytes + section->size);
	}
}

int load_kernel(struct check *check)
{
	struct object *kernel = check->kernel = object_new(NULL);
	bool code_only;

	vec_push(&check->verdict->objects, kernel);
	kernel->path = xstrdup(check->file->path);
	kernel->build_id = check->file->build_id;
	kernel->bias = check->live->kernel.slide;
	vec_for_each(piece, &check->file->pieces)
		vec_push(&kernel->spans,
			 (struct span){ check->live->kernel.text + piece->start,
					piece->size, piece->bytes });
	load_sections(check, kernel);
	if (load_symbols(check, kernel))
		return -1;
	code_only = lacks_data_symbols(&kernel->symbols);
	if (add_data_symbols(check->file, check->live->kernel.release,
			     kernel->bias, &kernel->symbols) ||
	    add_areas(check, code_only))
		return -1;
	check->types = load_types(check);
	return 0;
}
