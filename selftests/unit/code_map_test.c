// SPDX-License-Identifier: GPL-2.0-only
/* The search of the page tables, and the sums that give each executable byte its owner. */
#include <errno.h>

#include "ktap.h"
#include "state/code_search.h"

#define PAGE 4096ULL
#define ENTRIES 512
#define RAM 0xffff888000000000
#define VMALLOC 0xffffc90000000000
#define HIGH_MEMORY 0x1000 /* where that variable is */
#define PRESENT 1ULL
#define HUGE (1ULL << 7)
#define NO_EXECUTE (1ULL << 63)

/* The first is the top table. Physical memory behind them is all zeros. */
static u64 tables[256][ENTRIES];
static u64 nr_tables = 1, bytes_read, ram_end = RAM + (1ULL << 40);

static bool read_memory(struct live *live, u64 address, void *buffer,
			size_t size)
{
	(void)live;
	errno = ENXIO;
	bytes_read += size;
	if (address == HIGH_MEMORY)
		memcpy(buffer, &ram_end, size);
	else if (address - RAM < sizeof(tables))
		memcpy(buffer, (u8 *)tables + (address - RAM), size);
	else if (address - RAM < ram_end - RAM)
		memset(buffer, 0, size);
	else
		return false;
	return true;
}

/* The entry of that level for @address, with tables made on the way. */
static u64 *entry_for(u64 address, int level)
{
	u64 *entry = &tables[0][address >> 39 & 511];

	for (int at = 2; at >= level; at--) {
		if (!*entry)
			*entry = nr_tables++ * PAGE | PRESENT;
		entry = &tables[(*entry & ~NO_EXECUTE) / PAGE]
			       [address >> (12 + 9 * at) & 511];
	}
	return entry;
}

static struct {
	code_map found, unseen;
	bool broken;
} last;

static void search(void)
{
	struct live live = { .ops = &(struct live_ops){ .read = read_memory },
			     .vmcoreinfo =
				     "SYMBOL(init_top_pgt)=ffffffff80000000\n"
				     "NUMBER(phys_base)=0\n" };
	struct symbols symbols = {};
	struct walk walk = { .facts =
				     &(struct facts){ &live, &symbols, NULL } };
	struct paging paging;

	symbols_add(&symbols, "high_memory", HIGH_MEMORY, 0, false);
	symbols_finish(&symbols);
	EXPECT(paging_init(&paging, live.vmcoreinfo, NULL, NULL));
	vec_free(&last.found);
	bytes_read = 0;
	last.found = find_executable(&walk, &x86_code, &paging, &last.unseen);
	last.broken = walk.broken;
	symbols_free(&symbols);
}

static void exactly_the_executable_pages_are_found(void)
{
	static bool executable[16 * ENTRIES];
	u64 seed = 16, total = 0;

	for (u64 i = 0; i < ARRAY_SIZE(executable); i++) {
		u64 kind = random_below(&seed, 3);

		*entry_for(VMALLOC + i * PAGE, 0) =
			(u64[]){ PAGE, PRESENT | NO_EXECUTE, PRESENT }[kind];
		executable[i] = kind == 2;
		total += executable[i] * PAGE;
	}
	search();
	for (u64 i = 0; i < ARRAY_SIZE(executable); i++)
		EXPECT_EQ(executable[i],
			  !!code_at(&last.found, VMALLOC + i * PAGE));
	vec_for_each(range, &last.found)
		total -= range->size;
	EXPECT_EQ(0, total);
}

static void huge_pages_count_and_a_table_can_forbid_execution(void)
{
	*entry_for(RAM, 2) = PRESENT | HUGE;
	*entry_for(RAM + (1 << 30), 1) = PRESENT | HUGE;
	*entry_for(VMALLOC, 0) = PRESENT;
	*entry_for(VMALLOC, 2) |= NO_EXECUTE;
	*entry_for(0x400000, 0) = PRESENT; /* user space */
	search();
	EXPECT_EQ(1, last.found.count);
	EXPECT_EQ(RAM, last.found.items[0].address);
	EXPECT_EQ((1 << 30) + (2 << 20), last.found.items[0].size);
}

static void a_table_that_is_repeated_is_read_once(void)
{
	*entry_for(VMALLOC, 0) = PRESENT | NO_EXECUTE;
	for (u64 table = 1; table < nr_tables; table++)
		for (int i = 1; i < ENTRIES; i++)
			tables[table][i] = tables[table][0];
	search();
	EXPECT(!last.broken && !last.found.count);
	EXPECT(bytes_read < 5 * PAGE);
}

static void the_map_of_ram_costs_no_more_than_a_limit(void)
{
	for (u64 i = 0; i < (64ULL << 30) >> 21; i++)
		*entry_for(RAM + (i << 21), 1) = (1000 + i) * PAGE | PRESENT;
	*entry_for(VMALLOC, 0) = PRESENT;
	ram_end = RAM + (64ULL << 30);
	search();
	EXPECT(!last.broken && bytes_read < 65 << 20);
	EXPECT(code_at(&last.found, VMALLOC));
	EXPECT_EQ(1, last.unseen.count);
	EXPECT_EQ(ram_end, code_end(last.unseen.items));
}

static void tables_that_loop_or_lead_nowhere_end_the_search(void)
{
	*entry_for(VMALLOC, 1) = 1ULL << 45 | PRESENT;
	search();
	EXPECT(last.broken);
	for (int i = 0; i < ENTRIES; i++)
		tables[0][i] = i % 2 ? PRESENT : 0;
	search();
	EXPECT(last.broken);
}

static void a_page_of_thunks_holds_nothing_else(void)
{
	static const u8 through_rax[] = { 0xff, 0xe0 };
	static const u8 through_r11[] = { 0x41, 0xff, 0xe3 };
	struct symbols symbols = {};
	struct walk walk = { .facts = &(struct facts){ .symbols = &symbols } };
	struct code_range sound = { .size = PAGE }, spoilt = sound;
	u8 bytes[PAGE];

	symbols_add(&symbols, "its_return_thunk", PAGE, 0, true);
	symbols_finish(&symbols);
	memset(bytes, 0xcc, PAGE);
	memcpy(bytes + 32, through_rax, sizeof(through_rax));
	memcpy(bytes + 35, through_r11, sizeof(through_r11));
	memcpy(bytes + PAGE - 4, through_r11, sizeof(through_r11));
	x86_code.recognize(&walk, bytes, &sound);
	EXPECT_EQ(CODE_THUNKS, sound.kind);
	bytes[34] = 0x90;
	x86_code.recognize(&walk, bytes, &spoilt);
	EXPECT_EQ(CODE_UNOWNED, spoilt.kind);
	symbols_free(&symbols);
}

static void paint(u8 *bytes, const code_map *map, u8 colour)
{
	vec_for_each(range, map)
		for (u64 at = range->address; at < code_end(range); at++)
			bytes[at] += colour;
}

static void each_byte_stays_open_or_gets_one_owner(void)
{
	for (u64 round = 1, seed = 16; round <= 500; round++) {
		u8 before[300] = {}, claimed[300] = {}, after[300] = {};
		code_map open = {}, claims = {}, owned = {};

		for (u64 at = 0, size; at < 200; at += size) {
			size = 1 + random_below(&seed, 30);
			if (random_below(&seed, 2))
				add_code_range(&open,
					       (struct vp_range){ at, size },
					       CODE_UNOWNED, "");
		}
		for (u64 i = random_below(&seed, 8); i--;)
			add_code_range(
				&claims,
				(struct vp_range){ random_below(&seed, 200),
						   random_below(&seed, 60) },
				CODE_MODULE, "made");
		paint(before, &open, 1);
		paint(claimed, &claims, 1);
		settle_claims(&open, &claims, &owned);
		paint(after, &open, 1);
		paint(after, &owned, 16);
		for (size_t at = 0; at < sizeof(after); at++)
			EXPECT_EQ(before[at] * (claimed[at] ? 16 : 1),
				  after[at]);
		vec_free(&open);
		vec_free(&owned);
	}
}

int main(void)
{
	static const struct test_case cases[] = {
		TEST_CASE(exactly_the_executable_pages_are_found),
		TEST_CASE(huge_pages_count_and_a_table_can_forbid_execution),
		TEST_CASE(a_table_that_is_repeated_is_read_once),
		TEST_CASE(the_map_of_ram_costs_no_more_than_a_limit),
		TEST_CASE(tables_that_loop_or_lead_nowhere_end_the_search),
		TEST_CASE(a_page_of_thunks_holds_nothing_else),
		TEST_CASE(each_byte_stays_open_or_gets_one_owner),
	};

	return RUN_CASES(cases);
}
