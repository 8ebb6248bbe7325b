// SPDX-License-Identifier: GPL-2.0-only
/* Synthesizes a file from made-up kallsyms, and reads it back with libelf. */
#include "common/ksyms_elf.h"
#include "image/elf_file.h"
#include "kallsyms_maker.h"

#define MODULE_ADDRESS 0xffffffffc0000000

/* Some symbols lie before, between and behind the first two. */
static const struct elf_region regions[] = {
	{ MADE_TEXT, 150001, 4096, ".text", NULL, PF_R | PF_X, 0 },
	{ MADE_TEXT + 200000, 100000, 0x40000, ".rodata", NULL, PF_R, 0 },
	{ MODULE_ADDRESS, 4096, 0x30000, ".text", "mod", PF_R | PF_X, 1 },
};
static const char module_strings[] = "mod_function";
static const u8 id[20] = { 1, 2, 3 };
static const struct elf_synth_note notes[] = {
	{ "GNU", NT_GNU_BUILD_ID, sizeof(id), id },
	{ "late", 77, 5, NULL },
};

static struct made_kallsyms *made;
static struct ksyms_mark marks[KSYMS_ELF_MARKS];
static struct ksyms_elf kernel;
static struct elf_symbol_group groups[2];
static bool module_left;

static void read_symbols(void *context, u32 group, bool global, u32 first,
			 struct elf_symbol_sink *sink)
{
	if (!group)
		ksyms_elf_symbols(context, global, first, sink);
	else if (!module_left)
		elf_put_symbol(sink, 0, MODULE_ADDRESS + 4000, 500, STB_GLOBAL);
}

static void read_strings(void *context, u32 group,
			 const struct elf_window *window)
{
	if (!group)
		ksyms_elf_strings(context, window);
	else
		elf_put(window, 0, module_strings, sizeof(module_strings));
}

static void read_note(void *context, const struct elf_window *window)
{
	(void)context;
	elf_put(window, 0, "hello", 5);
}

static struct elf_synth make_synth(u16 type, u64 min_size)
{
	static const struct elf_synth_ops ops = { read_symbols, read_strings,
						  read_note };
	struct elf_synth synth = { .type = type,
				   .machine = EM_X86_64,
				   .regions = regions,
				   .nr_regions = 3,
				   .groups = groups,
				   .nr_groups = 2,
				   .notes = notes,
				   .nr_notes = 2,
				   .ops = &ops,
				   .context = &kernel };

	made = make_kallsyms(3, KSYMS_ABSOLUTE_PERCPU, false);
	EXPECT(!ksyms_init(&made->table, MADE_TEXT));
	kernel = (struct ksyms_elf){ .table = &made->table,
				     .regions = regions,
				     .nr_regions = 2,
				     .marks = marks };
	ksyms_elf_init(&kernel);
	groups[0] = kernel.group;
	groups[1] =
		(struct elf_symbol_group){ { 0, 1 }, sizeof(module_strings) };
	EXPECT_EQ(0, elf_synth_layout(&synth, 0, min_size));
	return synth;
}

/* A region's byte is its address modulo 251. Each piece gets a buffer of its exact size. */
static void read_file(const struct elf_synth *synth, u64 offset, u64 end,
		      u8 *file)
{
	for (u64 size; offset < end; offset += size) {
		const struct elf_region *region;
		u8 *piece;

		size = end - offset;
		region = elf_synth_locate(synth, offset, &size);
		piece = malloc(size);
		for (u64 i = 0; region && i < size; i++)
			piece[i] = (region->address + offset + i -
				    region->offset) %
				   251;
		if (!region)
			elf_synth_read(synth, offset, piece, size);
		memcpy(file + offset, piece, size);
		free(piece);
	}
}

static struct blob whole;

static Elf *read_back(const struct elf_synth *synth)
{
	static Elf *elf;

	whole = blob_new(synth->size);
	read_file(synth, 0, synth->size, whole.bytes);
	elf = elf_from_blob(&whole);
	EXPECT(elf);
	return elf;
}

static void sections_and_segments_hold_the_regions(void)
{
	static const char *const names[] = { ".text", ".rodata", ".text.mod" };
	struct elf_synth synth = make_synth(ET_EXEC, 0);
	struct elf_section section = {};
	Elf *elf = read_back(&synth);
	GElf_Phdr segment;

	for (int i = 0; i < 3; i++) {
		size_t size;
		const u8 *bytes;

		EXPECT(elf_next_section(elf, &section) &&
		       gelf_getphdr(elf, i + 1, &segment));
		bytes = elf_entries(section.scn, 1, &size);
		EXPECT_STR(names[i], section.name);
		EXPECT_EQ(regions[i].size, size);
		EXPECT_EQ((regions[i].address + size - 1) % 251,
			  bytes[size - 1]);
		EXPECT_EQ(section.header.sh_addr, segment.p_vaddr);
		EXPECT_EQ(section.header.sh_offset, segment.p_offset);
		EXPECT_EQ(regions[i].flags, segment.p_flags);
	}
	EXPECT_STR("0102030000000000000000000000000000000000",
		   build_id_of(elf).text);
	EXPECT(memmem(whole.bytes + whole.size - 12, 12, "hello", 5));
}

static void expect_symbol(const struct elf_symtab *symtab,
			  const Elf64_Sym *symbol, u32 index,
			  const struct elf_region *region)
{
	u64 address = made->symbols[index].address,
	    end = region->address + region->size;

	EXPECT_STR(made->symbols[index].name, elf_symbol_name(symtab, symbol));
	EXPECT_EQ(made->symbols[index].type == 'W',
		  ELF64_ST_BIND(symbol->st_info) == STB_WEAK);
	while (made->symbols[index].address == address)
		index++;
	EXPECT_EQ(address, symbol->st_value);
	EXPECT_EQ(min_u64(made->symbols[index].address, end) - address,
		  symbol->st_size);
	EXPECT_EQ(1 + (region - regions), symbol->st_shndx);
	EXPECT_EQ(region == regions ? STT_FUNC : STT_OBJECT,
		  ELF64_ST_TYPE(symbol->st_info));
}

static void symbols_are_those_in_the_regions(void)
{
	struct elf_synth synth = make_synth(ET_EXEC, 0);
	struct elf_symtab symtab = elf_symtab(read_back(&synth), SHT_SYMTAB);
	size_t next[2] = { 1, synth.nr_locals };

	for (u32 i = 0; i < MADE_COUNT; i++)
		for (const struct elf_region *region = regions;
		     region < regions + 2; region++)
			if (in_span(made->symbols[i].address, region->address,
				    region->size))
				expect_symbol(
					&symtab,
					&symtab.symbols
						 [next[made->symbols[i].type <
						       'a']++],
					i, region);
	EXPECT_EQ(synth.nr_locals, next[0]);
	EXPECT_EQ(symtab.count - 1, next[1]);
	EXPECT(symtab.count > 2000 && symtab.count < MADE_COUNT - 1000);
	EXPECT_STR("mod_function",
		   elf_symbol_name(&symtab, &symtab.symbols[next[1]]));
	EXPECT_EQ(96, symtab.symbols[next[1]].st_size);
}

static void departed_symbols_keep_their_binding(void)
{
	struct elf_synth synth = make_synth(ET_EXEC, 0);
	struct elf_symtab symtab;

	module_left = true;
	symtab = elf_symtab(read_back(&synth), SHT_SYMTAB);
	EXPECT_STR("",
		   elf_symbol_name(&symtab, &symtab.symbols[symtab.count - 1]));
	EXPECT_EQ(STB_GLOBAL,
		  ELF64_ST_BIND(symtab.symbols[symtab.count - 1].st_info));
}

static void any_split_gives_the_same_bytes(void)
{
	struct elf_synth synth = make_synth(ET_EXEC, 0);
	u8 *again = malloc(synth.size);

	read_back(&synth);
	for (u64 round = 1; round <= 16; round++) {
		u64 seed = round;

		memset(again, 0xee, synth.size);
		for (u64 offset = 0, end; offset < synth.size; offset = end) {
			end = min_u64(
				offset + 1 + random_below(&seed, 2ULL << round),
				synth.size);
			read_file(&synth, offset, end, again);
		}
		EXPECT(!memcmp(whole.bytes, again, synth.size));
	}
	free(again);
}

static void core_has_no_sections_and_can_be_padded(void)
{
	struct elf_synth synth = make_synth(ET_CORE, 1 << 20);
	Elf64_Ehdr header = elf_header(read_back(&synth));

	EXPECT_EQ(ET_CORE, header.e_type);
	EXPECT_EQ(0, header.e_shnum);
	EXPECT_EQ(4, header.e_phnum);
	EXPECT_EQ(1 << 20, synth.size);
	EXPECT(memmem(whole.bytes + whole.size - 12, 12, "hello", 5));
}

static void too_much_for_elf_is_refused(void)
{
	struct elf_synth synth = make_synth(ET_EXEC, 0);

	groups[1].strings_size = UINT32_MAX;
	EXPECT_EQ(-EOVERFLOW, elf_synth_layout(&synth, 0, 0));
	synth.nr_regions = ELF_SYNTH_MAX_REGIONS + 1;
	EXPECT_EQ(-EOVERFLOW, elf_synth_layout(&synth, 0, 0));
}

int main(void)
{
	static const struct test_case cases[] = {
		TEST_CASE(sections_and_segments_hold_the_regions),
		TEST_CASE(symbols_are_those_in_the_regions),
		TEST_CASE(departed_symbols_keep_their_binding),
		TEST_CASE(any_split_gives_the_same_bytes),
		TEST_CASE(core_has_no_sections_and_can_be_padded),
		TEST_CASE(too_much_for_elf_is_refused),
	};

	return RUN_CASES(cases);
}
