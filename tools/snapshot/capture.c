// SPDX-License-Identifier: GPL-2.0-only
#include "snapshot/capture.h"

void piece_free(struct piece *piece)
{
	blob_free(&piece->bytes);
	free(piece->name);
	free(piece->symbol);
}

/* Takes over @name. */
static bool add_piece(struct capture *capture, struct vp_range range,
		      char *name, bool code, const char *owner)
{
	struct piece piece = { .start = range.start,
			       .bytes = blob_new(range.size),
			       .name = name,
			       .flags = code ? PF_R | PF_X : PF_R,
			       .owner = owner };
	bool is_read = !range.size ||
		       live_read(&capture->subject->live, range.start,
				 piece.bytes.bytes, range.size);

	if (is_read && range.size)
		vec_push(&capture->pieces, piece);
	else
		piece_free(&piece);
	return is_read;
}

static int cannot_read(const struct live *live, const char *what)
{
	return live->failure ?
		       fail("%s.", live->failure) :
		       fail("cannot use %s: it lacks part of %s. Take it again.",
			    live->path, what);
}

static int add_kernel(struct capture *capture)
{
	struct live *live = &capture->subject->live;

	if (!live_has_all_ranges(live))
		return cannot_read(live, "the kernel's sections");
	vec_for_each(range, &live->ranges)
		if (!add_piece(capture,
			       (struct vp_range){ range->start, range->size },
			       xstrdup(range->name), range->code, NULL))
			return cannot_read(live, range->name);
	return 0;
}

static int add_module(struct capture *capture, const struct vp_module *module,
		      u8 *present)
{
	size_t before = capture->pieces.count;
	bool is_read = add_piece(capture, module->groups[VP_TEXT],
				 xasprintf(".text.%s", module->name), true,
				 module->name) &&
		       add_piece(capture, module->groups[VP_RODATA],
				 xasprintf(".rodata.%s", module->name), false,
				 module->name);

	*present = !module_has_left(&capture->subject->modules, module);
	while (!*present && capture->pieces.count > before)
		piece_free(&capture->pieces.items[--capture->pieces.count]);
	return is_read || !*present ?
		       0 :
		       cannot_read(&capture->subject->live, module->name);
}

static void add_symbol(void *context, const struct live_symbol *symbol)
{
	struct capture *capture = context;

	if (piece_at(capture, symbol->address)) {
		vec_push(&capture->symbols, *symbol);
		vec_last(&capture->symbols)->name = xstrdup(symbol->name);
	}
}

int capture_take(struct capture *capture, struct subject *subject)
{
	const struct module_list *modules = &subject->modules;

	subject_describe_itself(subject);
	*capture =
		(struct capture){ .subject = subject,
				  .present = xcalloc(modules->all.count, 1) };
	if (add_kernel(capture))
		return -1;
	for (size_t i = 0; i < modules->all.count; i++)
		if (add_module(capture, &modules->all.items[i].info,
			       &capture->present[i]))
			return -1;
	vec_sort(&capture->pieces, compare_keys);
	if (!subject_visit_symbols(subject, add_symbol, capture))
		return cannot_read(&subject->live, "its symbols");
	return 0;
}

void capture_free(struct capture *capture)
{
	vec_for_each(piece, &capture->pieces)
		piece_free(piece);
	vec_for_each(symbol, &capture->symbols)
		free((char *)symbol->name);
	vec_free(&capture->pieces);
	vec_free(&capture->symbols);
	free(capture->present);
	capture->present = NULL;
}

const struct piece *piece_at(const struct capture *capture, u64 address)
{
	size_t count = vec_count_below(&capture->pieces, address + 1);
	const struct piece *piece = count ? &capture->pieces.items[count - 1] :
					    NULL;

	return piece && in_span(address, piece->start, piece->bytes.size) ?
		       piece :
		       NULL;
}

bool capture_is_whole(const struct capture *capture)
{
	const struct module_list *modules = &capture->subject->modules;

	for (size_t i = 0; i < modules->all.count; i++)
		if (!capture->present[i] ||
		    module_has_left(modules, &modules->all.items[i].info))
			return false;
	return true;
}

static int read_piece(void *context, u64 address, void *buffer, size_t size)
{
	const struct piece *piece = context;

	memcpy(buffer, piece->bytes.bytes + (address - piece->start), size);
	return 0;
}

void capture_to_writer(const struct capture *capture, struct elf_writer *writer)
{
	const struct live *live = &capture->subject->live;

	writer->machine = live->machine;
	vec_for_each(piece, &capture->pieces)
		elf_writer_add_region(
			writer,
			(struct writer_region){ piece->start, piece->bytes.size,
						piece->name, piece->flags,
						read_piece, piece });
	elf_writer_add_note(writer, "GNU", NT_GNU_BUILD_ID,
			    live->build_id.bytes, live->build_id.size);
}
