// SPDX-License-Identifier: GPL-2.0-only
#include "elf_synth.h"

/* The last sections. */
static const struct {
	const char *name;
	u32 type;
	enum elf_table table;
	u32 alignment;
} table_sections[] = {
	{ ".notes", SHT_NOTE, ELF_NOTES, 4 },
	{ ".symtab", SHT_SYMTAB, ELF_SYMTAB, 8 },
	{ ".strtab", SHT_STRTAB, ELF_STRTAB, 1 },
	{ ".shstrtab", SHT_STRTAB, ELF_SHSTRTAB, 1 },
};

#define NR_TABLE_SECTIONS (sizeof(table_sections) / sizeof(table_sections[0]))

static const struct elf_window nowhere;

struct elf_symbol_sink {
	const struct elf_synth *elf;
	struct elf_window window;
	const struct elf_region *region; /* of the last symbol */
	u64 offset;
	u32 strings;
};

static bool is_before_end(const struct elf_window *window, u64 offset)
{
	return offset < window->start + window->size;
}

/* Narrows @whole to a part; false if nothing of that part is in sight. */
static bool window_on(const struct elf_window *whole, u64 offset, u64 size,
		      struct elf_window *part)
{
	u64 start = max_u64(whole->start, offset);
	u64 end = min_u64(whole->start + whole->size, offset + size);

	if (start >= end)
		return false;
	part->bytes = whole->bytes + (start - whole->start);
	part->start = start - offset;
	part->size = end - start;
	return true;
}

void elf_put(const struct elf_window *window, u64 offset, const void *bytes,
	     u64 size)
{
	struct elf_window part;

	if (window_on(window, offset, size, &part))
		memcpy(part.bytes, (const u8 *)bytes + part.start, part.size);
}

const struct elf_region *elf_find_region(const struct elf_region *regions,
					 u32 count, u64 address)
{
	while (count) {
		const struct elf_region *middle = regions + count / 2;

		if (in_span(address, middle->address, middle->size))
			return middle;
		if (address > middle->address) {
			regions = middle + 1;
			count--;
		}
		count /= 2;
	}
	return NULL;
}

bool elf_put_symbol(struct elf_symbol_sink *sink, u32 name, u64 address,
		    u64 size, u8 binding)
{
	const struct elf_synth *elf = sink->elf;
	const struct elf_region *region = sink->region;
	const struct elf_window *window = &sink->window;
	u64 end = window->start + window->size;
	Elf64_Sym symbol = { .st_info = binding << 4, .st_shndx = SHN_ABS };

	if (!region || !in_span(address, region->address, region->size))
		region =
			elf_find_region(elf->regions, elf->nr_regions, address);
	if (region) {
		symbol.st_name = sink->strings + name;
		symbol.st_info |= region->flags & PF_X ? STT_FUNC : STT_OBJECT;
		symbol.st_shndx = 1 + (region - elf->regions);
		symbol.st_value = address;
		symbol.st_size = min_u64(
			size, region->size - (address - region->address));
	}
	/* A copy of constant size is inlined, and few symbols are at an edge. */
	if (sink->offset >= window->start &&
	    sink->offset + sizeof(symbol) <= end)
		memcpy(window->bytes + (sink->offset - window->start), &symbol,
		       sizeof(symbol));
	else
		elf_put(window, sink->offset, &symbol, sizeof(symbol));
	sink->region = region;
	sink->offset += sizeof(symbol);
	return sink->offset < end;
}

static void fill_sink(struct elf_symbol_sink *sink, u32 group, bool global)
{
	const struct elf_synth *elf = sink->elf;
	u32 first = sink->window.start / sizeof(Elf64_Sym);

	sink->offset = first * sizeof(Elf64_Sym);
	elf->ops->read_symbols(elf->context, group, global, first, sink);
	/* Symbols that have gone still need the binding that their place implies. */
	while (is_before_end(&sink->window, sink->offset))
		elf_put_symbol(sink, 0, 0, 0, global ? STB_GLOBAL : STB_LOCAL);
}

/* Each put_*() of a whole table returns that table's size. */
static u64 put_binding(const struct elf_synth *elf,
		       const struct elf_window *window, u64 offset, bool global)
{
	struct elf_symbol_sink sink = { .elf = elf, .strings = 1 };
	u32 i;

	for (i = 0; i < elf->nr_groups; i++) {
		u64 size = elf->groups[i].count[global] * sizeof(Elf64_Sym);

		if (window_on(window, offset, size, &sink.window))
			fill_sink(&sink, i, global);
		offset += size;
		sink.strings += elf->groups[i].strings_size;
	}
	return offset;
}

static u64 put_symtab(const struct elf_synth *elf,
		      const struct elf_window *window)
{
	u64 globals = put_binding(elf, window, sizeof(Elf64_Sym), false);

	return put_binding(elf, window, globals, true);
}

static u64 put_strtab(const struct elf_synth *elf,
		      const struct elf_window *window)
{
	struct elf_window part;
	u64 offset = 1;
	u32 i;

	for (i = 0; i < elf->nr_groups; i++) {
		if (window_on(window, offset, elf->groups[i].strings_size,
			      &part))
			elf->ops->read_strings(elf->context, i, &part);
		offset += elf->groups[i].strings_size;
	}
	return offset;
}

/* Returns the offset that follows it. */
static u64 put_text(const struct elf_window *window, u64 offset,
		    const char *text)
{
	u64 length = strlen(text);

	if (window->size)
		elf_put(window, offset, text, length);
	return offset + length;
}

static const struct elf_region *btf_region(const struct elf_synth *elf)
{
	const struct elf_region *region =
		elf_find_region(elf->regions, elf->nr_regions, elf->btf_start);

	return region && elf->btf_start &&
			       elf->btf_end - elf->btf_start <=
				       region->size - (elf->btf_start -
						       region->address) ?
		       region :
		       NULL;
}

/* The sections are the regions', perhaps .BTF, and from this one on the tables'. */
static u32 first_table(const struct elf_synth *elf)
{
	return elf->nr_regions + !!btf_region(elf);
}

/* Returns the next name's offset. */
static u64 put_section_name(const struct elf_synth *elf,
			    const struct elf_window *window, u64 offset, u32 i)
{
	bool is_region = i < elf->nr_regions;

	offset = put_text(window, offset,
			  is_region ?
				  elf->regions[i].name :
			  i < first_table(elf) ?
				  ".BTF" :
				  table_sections[i - first_table(elf)].name);
	if (is_region && elf->regions[i].owner) {
		offset = put_text(window, offset, ".");
		offset = put_text(window, offset, elf->regions[i].owner);
	}
	return offset + 1;
}

static u64 put_shstrtab(const struct elf_synth *elf,
			const struct elf_window *window)
{
	u64 offset = 1;
	u32 i;

	for (i = 0; i < first_table(elf) + NR_TABLE_SECTIONS; i++)
		offset = put_section_name(elf, window, offset, i);
	return offset;
}

static Elf64_Shdr region_section(const struct elf_region *region)
{
	return (Elf64_Shdr){
		.sh_type = SHT_PROGBITS,
		.sh_flags = SHF_ALLOC |
			    (region->flags & PF_X ? SHF_EXECINSTR : 0) |
			    (region->flags & PF_W ? SHF_WRITE : 0),
		.sh_addr = region->address,
		.sh_offset = region->offset,
		.sh_size = region->size,
		.sh_addralign = 1,
	};
}

/* It is not allocated, since its region is. */
static Elf64_Shdr btf_section(const struct elf_synth *elf)
{
	const struct elf_region *region = btf_region(elf);

	return (Elf64_Shdr){
		.sh_type = SHT_PROGBITS,
		.sh_offset =
			region->offset + (elf->btf_start - region->address),
		.sh_size = elf->btf_end - elf->btf_start,
		.sh_addralign = 1,
	};
}

static Elf64_Shdr table_section(const struct elf_synth *elf, u32 i)
{
	Elf64_Shdr section = {
		.sh_type = table_sections[i].type,
		.sh_offset = elf->tables[table_sections[i].table].offset,
		.sh_size = elf->tables[table_sections[i].table].size,
		.sh_addralign = table_sections[i].alignment,
	};

	if (section.sh_type == SHT_SYMTAB) {
		section.sh_link = 1 + first_table(elf) + i + 1;
		section.sh_info = elf->nr_locals;
		section.sh_entsize = sizeof(Elf64_Sym);
	}
	return section;
}

static u64 put_sections(const struct elf_synth *elf,
			const struct elf_window *window)
{
	u64 offset = sizeof(Elf64_Shdr), name = 1;
	u32 i, count = first_table(elf) + NR_TABLE_SECTIONS;
	Elf64_Shdr section;

	for (i = 0; i < count && is_before_end(window, offset);
	     i++, offset += sizeof(section)) {
		section = i < elf->nr_regions ?
				  region_section(&elf->regions[i]) :
			  i < first_table(elf) ?
				  btf_section(elf) :
				  table_section(elf, i - first_table(elf));
		section.sh_name = name;
		elf_put(window, offset, &section, sizeof(section));
		name = put_section_name(elf, &nowhere, name, i);
	}
	return (1 + count) * sizeof(section);
}

static Elf64_Phdr region_segment(const struct elf_synth *elf,
				 const struct elf_region *region)
{
	bool in_step = (region->address - region->offset) % ELF_SYNTH_PAGE == 0;

	return (Elf64_Phdr){
		.p_type = PT_LOAD,
		.p_flags = region->flags,
		.p_offset = region->offset,
		.p_vaddr = region->address,
		/* Debuggers take a core's for a physical address. */
		.p_paddr = elf->type == ET_CORE ? 0 : region->address,
		.p_filesz = region->size,
		.p_memsz = region->size,
		.p_align = in_step ? ELF_SYNTH_PAGE : 1,
	};
}

static u64 put_segments(const struct elf_synth *elf,
			const struct elf_window *window)
{
	Elf64_Phdr segment = {
		.p_type = PT_NOTE,
		.p_offset = elf->tables[ELF_NOTES].offset,
		.p_filesz = elf->tables[ELF_NOTES].size,
		.p_align = 4,
	};
	u64 i = max_u64(window->start / sizeof(segment), 1);

	elf_put(window, 0, &segment, sizeof(segment));
	for (;
	     i <= elf->nr_regions && is_before_end(window, i * sizeof(segment));
	     i++) {
		segment = region_segment(elf, &elf->regions[i - 1]);
		elf_put(window, i * sizeof(segment), &segment, sizeof(segment));
	}
	return (1 + elf->nr_regions) * sizeof(segment);
}

static u64 put_notes(const struct elf_synth *elf,
		     const struct elf_window *window)
{
	struct elf_window part;
	u64 offset = 0;
	u32 i;

	for (i = 0; i < elf->nr_notes; i++) {
		const struct elf_synth_note *note = &elf->notes[i];
		Elf64_Nhdr head = { strlen(note->name) + 1, note->size,
				    note->type };

		elf_put(window, offset, &head, sizeof(head));
		offset += sizeof(head);
		elf_put(window, offset, note->name, head.n_namesz);
		offset += align_up(head.n_namesz, 4);
		if (note->contents)
			elf_put(window, offset, note->contents, note->size);
		else if (window_on(window, offset, note->size, &part))
			elf->ops->read_note(elf->context, &part);
		offset += align_up(note->size, 4);
	}
	return offset;
}

static u64 (*const put_table[ELF_NR_TABLES])(const struct elf_synth *,
					     const struct elf_window *) = {
	[ELF_SYMTAB] = put_symtab,     [ELF_STRTAB] = put_strtab,
	[ELF_SHSTRTAB] = put_shstrtab, [ELF_SECTIONS] = put_sections,
	[ELF_SEGMENTS] = put_segments, [ELF_NOTES] = put_notes,
};

static void put_header(const struct elf_synth *elf,
		       const struct elf_window *window)
{
	Elf64_Ehdr header = {
		.e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64,
			     ELFDATA2LSB, EV_CURRENT },
		.e_type = elf->type,
		.e_machine = elf->machine,
		.e_version = EV_CURRENT,
		.e_phoff = elf->tables[ELF_SEGMENTS].offset,
		.e_ehsize = sizeof(Elf64_Ehdr),
		.e_phentsize = sizeof(Elf64_Phdr),
		.e_phnum = 1 + elf->nr_regions,
	};

	if (elf->type != ET_CORE) {
		header.e_shoff = elf->tables[ELF_SECTIONS].offset;
		header.e_shentsize = sizeof(Elf64_Shdr);
		header.e_shnum = 1 + first_table(elf) + NR_TABLE_SECTIONS;
		header.e_shstrndx = header.e_shnum - 1;
	}
	elf_put(window, 0, &header, sizeof(header));
}

void elf_synth_read(const struct elf_synth *elf, u64 offset, void *buffer,
		    u64 size)
{
	struct elf_window window = { buffer, offset, size }, part;
	u32 i;

	memset(buffer, 0, size);
	put_header(elf, &window);
	for (i = 0; i < ELF_NR_TABLES; i++)
		if (window_on(&window, elf->tables[i].offset,
			      elf->tables[i].size, &part))
			put_table[i](elf, &part);
}

const struct elf_region *elf_synth_locate(const struct elf_synth *elf,
					  u64 offset, u64 *size)
{
	u32 i;

	if (offset >= elf->tables[0].offset)
		return NULL;
	for (i = 0; i < elf->nr_regions; i++) {
		const struct elf_region *region = &elf->regions[i];

		if (in_span(offset, region->offset, region->size)) {
			*size = min_u64(*size,
					region->offset + region->size - offset);
			return region;
		}
		if (region->offset > offset)
			*size = min_u64(*size, region->offset - offset);
	}
	return NULL;
}

/* Returns the size of all tables, and gives them offsets from 0. */
static u64 measure_tables(struct elf_synth *elf)
{
	u64 end = 0;
	u32 i;

	for (i = 0; i < ELF_NR_TABLES; i++) {
		bool wanted = elf->type != ET_CORE || i >= ELF_SEGMENTS;

		elf->tables[i].offset = align_up(end, 8);
		elf->tables[i].size = wanted ? put_table[i](elf, &nowhere) : 0;
		end = elf->tables[i].offset + elf->tables[i].size;
	}
	elf->nr_locals =
		1 + put_binding(elf, &nowhere, 0, false) / sizeof(Elf64_Sym);
	return align_up(end, 8);
}

int elf_synth_layout(struct elf_synth *elf, u64 reserved, u64 min_size)
{
	u64 start = max_u64(reserved, sizeof(Elf64_Ehdr)), tables_size;
	u32 i;

	if (elf->nr_regions > ELF_SYNTH_MAX_REGIONS)
		return -EOVERFLOW;
	tables_size = measure_tables(elf);
	if (tables_size >> 32)
		return -EOVERFLOW;

	for (i = 0; i < elf->nr_regions; i++)
		start = max_u64(start,
				elf->regions[i].offset + elf->regions[i].size);
	elf->size = align_up(max_u64(start + tables_size, min_size), 8);
	for (i = 0; i < ELF_NR_TABLES; i++)
		elf->tables[i].offset += elf->size - tables_size;
	return 0;
}
