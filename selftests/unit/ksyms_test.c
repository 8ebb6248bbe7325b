// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>

#include "image/kernel_file.h"
#include "kallsyms_maker.h"
#include "source/source.h"

static void every_encoding_decodes(void)
{
	for (int encoding = 0; encoding < KSYMS_NR_ENCODINGS; encoding++) {
		struct made_kallsyms *made =
			make_kallsyms(1 + encoding, encoding, false);
		char text[KSYMS_TEXT_SIZE];

		EXPECT(!ksyms_init(&made->table, MADE_TEXT));
		EXPECT_EQ(encoding, made->table.encoding);
		for (struct ksym at = {}; at.index < MADE_COUNT;
		     ksyms_next(&made->table, &at)) {
			const struct made_symbol *symbol =
				&made->symbols[at.index];

			EXPECT_STR(symbol->name,
				   ksyms_name(&made->table, &at, text));
			EXPECT_EQ(strlen(symbol->name),
				  ksyms_name_length(&made->table, &at));
			EXPECT_EQ((u8)symbol->type,
				  (u8)ksyms_type(&made->table, &at));
			EXPECT_EQ(symbol->address,
				  ksyms_address(&made->table, at.index));
		}
		EXPECT_EQ(MADE_TEXT, ksyms_lookup(&made->table, "_stext"));
		EXPECT_EQ(0, ksyms_lookup(&made->table, "_stex"));
		free(made);
	}
}

/* The seeded names are short enough for many to repeat. */
static void a_repeated_name_means_the_global_symbol_or_none(void)
{
	struct made_kallsyms *made = make_kallsyms(5, KSYMS_FROM_BASE, false);
	u32 shadowed = 0, ambiguous = 0;

	EXPECT(!ksyms_init(&made->table, MADE_TEXT));
	for (u32 i = 0; i < MADE_COUNT; i += 7) {
		const char *name = made->symbols[i].name;
		u64 global = 0, local = 0;
		u32 locals = 0;

		for (u32 k = 0; k < MADE_COUNT && !global; k++) {
			const struct made_symbol *symbol = &made->symbols[k];

			if (strcmp(symbol->name, name) != 0)
				continue;
			*(isupper(symbol->type) ? &global : &local) =
				symbol->address;
			locals += !global;
		}
		shadowed += global && locals;
		ambiguous += !global && locals > 1;
		EXPECT_EQ(global ?: (locals == 1 ? local : 0),
			  ksyms_lookup(&made->table, name));
	}
	EXPECT(shadowed && ambiguous);
	free(made);
}

static void damage_is_named(void)
{
	struct made_kallsyms *made = make_kallsyms(7, KSYMS_FROM_BASE, false);
	struct ksyms table = made->table;

	EXPECT_STR("its addresses have an unknown encoding",
		   ksyms_init(&table, MADE_TEXT + 1));
	table.count = 1 << 20;
	EXPECT_STR("a name is out of bounds", ksyms_init(&table, MADE_TEXT));
	table.count = 10;
	EXPECT_STR("it lacks a symbol that every kernel has",
		   ksyms_init(&table, MADE_TEXT));
	table.count = MADE_COUNT;
	((s32 *)table.offsets)[2000] = 0;
	EXPECT_STR("its addresses have an unknown encoding",
		   ksyms_init(&table, MADE_TEXT));
	((u16 *)table.token_index)[200] = 60000;
	EXPECT_STR("a token is out of bounds", ksyms_init(&table, MADE_TEXT));
	free(made);
}

static void every_layout_is_found_in_a_file(void)
{
	const u64 slide = 0x200000;

	for (int layout = 0; layout < 2 * KSYMS_NR_ENCODINGS - 1; layout++) {
		struct made_kallsyms *made =
			make_kallsyms(11 + layout, layout / 2, layout % 2);
		struct kallsyms_haystack haystack = { made->bytes, made->used,
						      MADE_ADDRESS, MADE_TEXT,
						      MADE_TEXT };
		struct symbols symbols = {};

		EXPECT(kallsyms_extract(&haystack, slide, &symbols));
		EXPECT_EQ(MADE_COUNT, symbols.all.count);
		for (size_t i = 0; i < MADE_COUNT; i++) {
			u64 address = made->symbols[i].address;

			EXPECT_STR(made->symbols[i].name,
				   symbols.all.items[i].name);
			EXPECT_EQ(address + (address < MADE_TEXT ? 0 : slide),
				  symbols.all.items[i].address);
		}
		symbols_free(&symbols);
		haystack.size -= 4096;
		EXPECT(!kallsyms_extract(&haystack, slide, &symbols) ||
		       layout % 2);
		symbols_free(&symbols);
		free(made);
	}
}

static struct ksyms_haystack memory_of(const struct made_kallsyms *made)
{
	const struct made_symbol *anchor = &made->symbols[MADE_COUNT / 2];

	return (struct ksyms_haystack){ made->bytes,  made->used,
					MADE_ADDRESS, 0,
					anchor->name, anchor->address };
}

static void any_symbol_leads_to_the_tables_in_memory(void)
{
	for (int layout = 0; layout < 2 * KSYMS_NR_ENCODINGS - 1; layout++) {
		struct made_kallsyms *made =
			make_kallsyms(21, layout / 2, layout % 2);
		struct ksyms_haystack memory = memory_of(made);
		struct ksyms table;

		EXPECT(ksyms_search(&table, &memory));
		EXPECT_EQ(layout / 2, table.encoding);
		EXPECT_EQ(MADE_TEXT, ksyms_lookup(&table, "_stext"));
		memory.anchor_address += 16;
		EXPECT(!ksyms_search(&table, &memory));
		free(made);
	}
}

/* In an arm64 file the base can be zero, until it is relocated. */
static void sizes_may_lie_between_the_base_and_the_count(void)
{
	for (int variant = 0; variant < 4; variant++) {
		struct made_kallsyms *made =
			make_kallsyms(23, variant / 2, OFFSETS_AND_SIZES_FIRST);
		struct ksyms_haystack memory = memory_of(made);
		struct ksyms table;

		if (variant % 2) {
			*(u64 *)(made->table.offsets + MADE_COUNT) = 0;
			memory.base = MADE_TEXT;
		}
		EXPECT(ksyms_search(&table, &memory));
		EXPECT(table.offsets == made->table.offsets);
		EXPECT_EQ(MADE_TEXT, ksyms_lookup(&table, "_stext"));
		free(made);
	}
}

static void the_search_stays_inside_its_memory(void)
{
	struct made_kallsyms *made = make_kallsyms(22, KSYMS_FROM_BASE, true);
	struct ksyms table;

	for (size_t cut = 1; cut < made->used; cut += 1 + cut / 4) {
		struct ksyms_haystack memory = memory_of(made);
		u8 *copy = malloc(memory.size -= cut);

		memory.bytes = memcpy(copy, made->bytes, memory.size);
		EXPECT(!ksyms_search(&table, &memory));
		free(copy);
	}
	free(made);
}

static bool read_made(struct live *live, u64 address, void *buffer, size_t size)
{
	const struct made_kallsyms *made = live->own;

	if (!in_span(address, MADE_ADDRESS, MADE_SIZE))
		return false;
	return memcpy(buffer, made->bytes + (address - MADE_ADDRESS), size);
}

static void an_old_kernels_memory_must_hold_one_table(void)
{
	struct made_kallsyms *made = make_kallsyms(23, KSYMS_FROM_BASE, true);
	struct live live = {
		.ops = &(struct live_ops){ .read = read_made },
		.own = made,
		.vmcoreinfo = "SYMBOL(_stext)=ffffffff81000000\n"
			      "SYMBOL(init_uts_ns)=ffffffff82100000\n",
	};
	struct live_symbols symbols;

	EXPECT(!live_symbols_read(&symbols, &live));
	EXPECT_EQ(MADE_COUNT, symbols.table.count);
	live_symbols_free(&symbols);
	memcpy(made->bytes + MADE_SIZE / 2, made->bytes, made->used);
	EXPECT(live_symbols_read(&symbols, &live));
	EXPECT_STR("it has two kallsyms tables", last_error());
	live_symbols_free(&symbols);
	free(made);
}

int main(void)
{
	static const struct test_case cases[] = {
		TEST_CASE(every_encoding_decodes),
		TEST_CASE(a_repeated_name_means_the_global_symbol_or_none),
		TEST_CASE(damage_is_named),
		TEST_CASE(every_layout_is_found_in_a_file),
		TEST_CASE(any_symbol_leads_to_the_tables_in_memory),
		TEST_CASE(sizes_may_lie_between_the_base_and_the_count),
		TEST_CASE(the_search_stays_inside_its_memory),
		TEST_CASE(an_old_kernels_memory_must_hold_one_table),
	};

	return RUN_CASES(cases);
}
