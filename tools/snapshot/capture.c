// SPDX-License-Identifier: GPL-2.0-only
#include "snapshot/capture.h"

/* Its sections are called .text.NAME and .rodata.NAME. */
static const struct vp_module *module_of(const struct live *live,
					 const struct elf_section *section)
{
	const char *name = strchr(section->name + 1, '.');

	vec_for_each(module, &live->modules)
		for (int group = VP_TEXT; group <= VP_RODATA; group++)
			if (name && !strcmp(name + 1, module->name) &&
			    module->groups[group].start ==
				    section->header.sh_addr)
				return module;
	return NULL;
}

static int read_section(struct capture *capture,
			const struct elf_section *section)
{
	const struct vp_module *module = module_of(capture->live, section);
	const GElf_Shdr *header = &section->header;
	struct piece piece = {
		.start = header->sh_addr,
		.bytes = blob_new(header->sh_size),
		.name = xstrdup(section->name),
		.flags = header->sh_flags & SHF_EXECINSTR ? PF_R | PF_X : PF_R,
		.owner = module ? module->name : NULL,
	};

	vec_push(&capture->pieces, piece);
	if (!read_fully(capture->live->file.fd, piece.bytes.bytes,
			piece.bytes.size, header->sh_offset))
		return fail("cannot read %s from %s: %m. Try again.",
			    section->name, capture->live->path);
	return 0;
}

void piece_free(struct piece *piece)
{
	blob_free(&piece->bytes);
	free(piece->name);
	free(piece->symbol);
}

static void drop_pieces_of(struct capture *capture, const char *owner)
{
	size_t kept = 0;

	vec_for_each(piece, &capture->pieces)
		if (piece->owner == owner)
			piece_free(piece);
		else
			capture->pieces.items[kept++] = *piece;
	capture->pieces.count = kept;
}

int capture_take(struct capture *capture, const struct live *live)
{
	struct elf_section section = {};

	*capture = (struct capture){
		.live = live, .present = xcalloc(live->modules.count + 1, 1)
	};
	while (elf_next_section(live->file.elf, &section))
		if (section.header.sh_flags & SHF_ALLOC &&
		    read_section(capture, &section))
			return -1;
	for (size_t i = 0; i < live->modules.count; i++) {
		capture->present[i] =
			live_module_present(live, &live->modules.items[i]);
		if (!capture->present[i])
			drop_pieces_of(capture, live->modules.items[i].name);
	}
	vec_sort(&capture->pieces, compare_keys);
	return 0;
}

void capture_free(struct capture *capture)
{
	vec_for_each(piece, &capture->pieces)
		piece_free(piece);
	vec_free(&capture->pieces);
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
	return !memchr(capture->present, 0, capture->live->modules.count);
}

static int read_piece(void *context, u64 address, void *buffer, size_t size)
{
	const struct piece *piece = context;

	memcpy(buffer, piece->bytes.bytes + (address - piece->start), size);
	return 0;
}

void capture_to_writer(const struct capture *capture, struct elf_writer *writer)
{
	const struct build_id *id = &capture->live->build_id;

	writer->machine = capture->live->machine;
	vec_for_each(piece, &capture->pieces)
		elf_writer_add_region(
			writer,
			(struct writer_region){ piece->start, piece->bytes.size,
						piece->name, piece->flags,
						read_piece, piece });
	elf_writer_add_note(writer, "GNU", NT_GNU_BUILD_ID, id->bytes,
			    id->size);
}
