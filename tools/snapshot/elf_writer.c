// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <unistd.h>

#include "shared/output.h"
#include "snapshot/elf_writer.h"

#define CHUNK (1 << 20)

static void *keep(struct elf_writer *writer, const void *bytes, size_t size)
{
	vec_push(&writer->owned, size ? xmemdup(bytes, size) : xstrdup(""));
	return *vec_last(&writer->owned);
}

void elf_writer_add_region(struct elf_writer *writer,
			   struct writer_region region)
{
	if (!region.size)
		return;
	region.name = keep(writer, region.name, strlen(region.name) + 1);
	vec_push(&writer->regions, region);
}

void elf_writer_add_symbol(struct elf_writer *writer, const char *name,
			   u64 address, u64 size, bool global)
{
	vec_push(&writer->symbols[global],
		 (struct writer_symbol){ address, size,
					 writer->strings.count });
	do
		vec_push(&writer->strings, *name);
	while (*name++);
}

void elf_writer_add_note(struct elf_writer *writer, const char *name, u32 type,
			 const void *contents, size_t size)
{
	struct elf_synth_note note = { keep(writer, name, strlen(name) + 1),
				       type, size,
				       keep(writer, contents, size) };

	vec_push(&writer->notes, note);
}

void elf_writer_free(struct elf_writer *writer)
{
	vec_for_each(owned, &writer->owned)
		free(*owned);
	vec_free(&writer->owned);
	vec_free(&writer->regions);
	vec_free(&writer->symbols[false]);
	vec_free(&writer->symbols[true]);
	vec_free(&writer->strings);
	vec_free(&writer->notes);
}

static void read_symbols(void *context, u32 group, bool global, u32 first,
			 struct elf_symbol_sink *sink)
{
	const struct elf_writer *writer = context;

	(void)group;
	for (size_t i = first; i < writer->symbols[global].count; i++) {
		const struct writer_symbol *symbol =
			&writer->symbols[global].items[i];

		if (!elf_put_symbol(sink, symbol->name, symbol->address,
				    symbol->size,
				    global ? STB_GLOBAL : STB_LOCAL))
			return;
	}
}

static void read_strings(void *context, u32 group,
			 const struct elf_window *window)
{
	const struct elf_writer *writer = context;

	(void)group;
	elf_put(window, 0, writer->strings.items, writer->strings.count);
}

static const struct elf_synth_ops writer_ops = { .read_symbols = read_symbols,
						 .read_strings = read_strings };

/* Each region keeps its place in a page, so that the file can be mapped. */
static int place_regions(struct elf_writer *writer, struct elf_region *placed)
{
	u64 offset = sizeof(Elf64_Ehdr), end = 0;

	vec_sort(&writer->regions, compare_keys);
	vec_for_each(region, &writer->regions) {
		if (region->address < end)
			return fail("two regions overlap at 0x%" PRIx64,
				    region->address);
		offset += (region->address - offset) % ELF_SYNTH_PAGE;
		*placed++ = (struct elf_region){ .address = region->address,
						 .size = region->size,
						 .offset = offset,
						 .name = region->name,
						 .flags = region->flags };
		offset += region->size;
		end = region->address + region->size;
	}
	return 0;
}

/* Returns how many are left. */
static u32 drop_stray_symbols(struct elf_writer *writer,
			      const struct elf_synth *elf, bool global)
{
	size_t kept = 0;

	vec_for_each(symbol, &writer->symbols[global])
		if (elf_find_region(elf->regions, elf->nr_regions,
				    symbol->address))
			writer->symbols[global].items[kept++] = *symbol;
	writer->symbols[global].count = kept;
	return kept;
}

/* Cuts *@size where the piece ends. */
static int read_piece(const struct elf_synth *elf, u64 offset, u8 *buffer,
		      u64 *size)
{
	const struct elf_region *placed = elf_synth_locate(elf, offset, size);
	const struct elf_writer *writer = elf->context;
	const struct writer_region *region;

	if (!placed) {
		elf_synth_read(elf, offset, buffer, *size);
		return 0;
	}
	region = &writer->regions.items[placed - elf->regions];
	return region->read(region->context,
			    placed->address + (offset - placed->offset), buffer,
			    *size);
}

static int write_pieces(const struct elf_synth *elf, int fd)
{
	u8 *buffer = xcalloc(CHUNK, 1);
	int result = ftruncate(fd, 0) || lseek(fd, 0, SEEK_SET) ? fail("%m") :
								  0;

	for (u64 offset = 0, size; !result && offset < elf->size;
	     offset += size) {
		size = min_u64(CHUNK, elf->size - offset);
		result = read_piece(elf, offset, buffer, &size);
		if (!result && !write_fully(fd, buffer, size))
			result = fail("%m");
	}
	free(buffer);
	return result;
}

static int lay_out(struct elf_synth *elf, struct elf_symbol_group *group)
{
	struct elf_writer *writer = elf->context;

	group->count[false] = drop_stray_symbols(writer, elf, false);
	group->count[true] = drop_stray_symbols(writer, elf, true);
	group->strings_size = writer->strings.count;
	if (writer->strings.count > UINT32_MAX || elf_synth_layout(elf, 0, 0))
		return fail(
			"one ELF file holds at most %d regions and 4 GiB of symbols",
			ELF_SYNTH_MAX_REGIONS);
	return 0;
}

int elf_writer_write(struct elf_writer *writer, int fd)
{
	struct elf_region *placed =
		xcalloc(writer->regions.count + 1, sizeof(*placed));
	struct elf_symbol_group group = {};
	struct elf_synth elf = { .type = writer->type,
				 .machine = writer->machine,
				 .nr_regions = writer->regions.count,
				 .nr_groups = 1,
				 .nr_notes = writer->notes.count,
				 .regions = placed,
				 .groups = &group,
				 .notes = writer->notes.items,
				 .ops = &writer_ops,
				 .context = writer,
				 .btf_start = writer->btf_start,
				 .btf_end = writer->btf_end };
	bool failed = place_regions(writer, placed) || lay_out(&elf, &group) ||
		      write_pieces(&elf, fd);

	free(placed);
	return failed ? -1 : 0;
}

int cannot_save(const char *path)
{
	return fail(
		"cannot save %s: %s. Nothing was changed; mend that, or name another file.",
		path, last_error());
}

int elf_writer_save(struct elf_writer *writer, const char *path)
{
	struct output output;
	bool failed = output_open(&output, path, OUTPUT_SNAPSHOT) ||
		      elf_writer_write(writer, output.fd) ||
		      output_commit(&output);

	output_close(&output);
	return failed ? cannot_save(path) : 0;
}
