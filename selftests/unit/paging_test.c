// SPDX-License-Identifier: GPL-2.0-only
/* Page tables of each shape, built from the architecture manuals' numbers. */
#include "ktap.h"
#include "source/paging.h"
#include "util/memory.h"
#include "util/util.h"

#define ROOT 0x40000000
#define TABLE_ROOM 65536

/* Both notes put the top table at ROOT. */
#define X86_NOTE                                  \
	"SYMBOL(init_top_pgt)=ffffffffc1000000\n" \
	"NUMBER(phys_base)=-16777216\n"
#define ARM64_NOTE(page_size, built_bits, t1sz)                           \
	"SYMBOL(swapper_pg_dir)=ffff800080000000\n"                       \
	"NUMBER(kimage_voffset)=0xffff800040000000\nPAGESIZE=" #page_size \
	"\nNUMBER(VA_BITS)=" #built_bits "\nNUMBER(TCR_EL1_T1SZ)=" #t1sz "\n"

struct shape {
	const char *note;
	u32 shifts[7]; /* the size of the space, then of each level's entries */
	u32 physical_bits;
	u64 (*encode)(u64 physical, bool leaf, bool last_level);
	u64 no_execute;
};

static u64 x86_entry(u64 physical, bool leaf, bool last_level)
{
	/* PAT, which is no part of the address, is bit 7, or 12 in a huge page. */
	return physical | 0x63 | (!leaf ? 0 : last_level ? 0x80 : 0x1080);
}

static u64 encrypted_entry(u64 physical, bool leaf, bool last_level)
{
	return x86_entry(physical, leaf, last_level) | 1ULL << 47;
}

static u64 arm64_entry(u64 physical, bool leaf, bool last_level)
{
	/* A leaf is accessed and shared, and has the BTI and dirty bits 50 and 51. */
	return physical | (leaf && !last_level ? 1 : 3) |
	       (leaf ? 0xc000000000700 : 0);
}

static u64 lpa_entry(u64 physical, bool leaf, bool last_level)
{
	return arm64_entry(physical % (1ULL << 48), leaf, last_level) |
	       physical >> 48 << 12;
}

static u64 lpa2_entry(u64 physical, bool leaf, bool last_level)
{
	return (arm64_entry(physical % (1ULL << 50), leaf, last_level) &
		~0x300ULL) |
	       physical >> 50 << 8;
}

#define NX (1ULL << 63)
#define PXN (1ULL << 53)

// clang-format off
static const struct shape shapes[] = {
	{ X86_NOTE, { 48, 39, 30, 21, 12 }, 52, x86_entry, NX },
	{ X86_NOTE "NUMBER(pgtable_l5_enabled)=1\n", { 57, 48, 39, 30, 21, 12 }, 52, x86_entry, NX },
	{ X86_NOTE "NUMBER(sme_mask)=140737488355328\n", { 48, 39, 30, 21, 12 }, 46, encrypted_entry, NX },
	{ ARM64_NOTE(4096, 39, 25), { 39, 30, 21, 12 }, 48, arm64_entry, PXN },
	{ ARM64_NOTE(4096, 48, 16), { 48, 39, 30, 21, 12 }, 48, arm64_entry, PXN },
	{ ARM64_NOTE(4096, 52, 12), { 52, 48, 39, 30, 21, 12 }, 52, lpa2_entry, PXN },
	{ ARM64_NOTE(16384, 36, 28), { 36, 25, 14 }, 48, arm64_entry, PXN },
	{ ARM64_NOTE(16384, 48, 16), { 48, 47, 36, 25, 14 }, 48, arm64_entry, PXN },
	{ ARM64_NOTE(16384, 52, 12), { 52, 47, 36, 25, 14 }, 52, lpa2_entry, PXN },
	{ ARM64_NOTE(65536, 42, 22), { 42, 29, 16 }, 48, arm64_entry, PXN },
	{ ARM64_NOTE(65536, 48, 16), { 48, 42, 29, 16 }, 48, arm64_entry, PXN },
	{ ARM64_NOTE(65536, 52, 12), { 52, 42, 29, 16 }, 52, lpa_entry, PXN },
	/* Built for 52 bits, on a CPU without them. */
	{ ARM64_NOTE(4096, 52, 16), { 48, 39, 30, 21, 12 }, 48, arm64_entry, PXN },
	{ ARM64_NOTE(16384, 52, 17), { 47, 36, 25, 14 }, 48, arm64_entry, PXN },
	{ ARM64_NOTE(65536, 52, 16), { 52, 42, 29, 16 }, 48, arm64_entry, PXN },
};
// clang-format on

#define X86_SHAPE (&shapes[0])
#define ARM64_SHAPE (&shapes[4])

/* The tables follow each other from ROOT on. */
struct machine {
	const struct shape *shape;
	struct paging paging;
	u8 *tables;
	u64 count;
};

static bool read_tables(void *context, u64 address, void *buffer, size_t size)
{
	const struct machine *machine = context;

	errno = ENODATA;
	if (!fits(address - ROOT, size, machine->count * TABLE_ROOM))
		return false;
	memcpy(buffer, machine->tables + (address - ROOT), size);
	return true;
}

static void start(struct machine *machine, const struct shape *shape)
{
	*machine = (struct machine){ .shape = shape, .count = 1 };
	machine->tables = xcalloc(8, TABLE_ROOM);
	EXPECT(paging_init(&machine->paging, shape->note, read_tables,
			   machine));
}

static u32 count_levels(const struct shape *shape)
{
	u32 count = 0;

	while (shape->shifts[count + 1])
		count++;
	return count;
}

/* Maps one page, in the table at @depth (the top is 1). Returns its entry. */
static u64 *map(struct machine *machine, u64 address, u64 physical, u32 depth)
{
	const struct shape *shape = machine->shape;
	u8 *table = machine->tables;

	for (u32 at = 1;; at++) {
		u64 *entry = (u64 *)table +
			     (address % (1ULL << shape->shifts[at - 1]) >>
			      shape->shifts[at]);
		u64 next = machine->count * TABLE_ROOM;

		if (at == depth) {
			*entry = shape->encode(physical, true,
					       depth == count_levels(shape));
			return entry;
		}
		*entry = shape->encode(ROOT + next, false, false);
		table = machine->tables + next;
		machine->count++;
	}
}

static void expect_errno(const struct machine *machine, u64 address, int error)
{
	struct translation found;

	EXPECT(!paging_translate(&machine->paging, address, &found));
	EXPECT_EQ(error, errno);
}

static void try_one_page(const struct shape *shape, u64 *seed)
{
	u32 depth = count_levels(shape) - random_below(seed, 2);
	u64 size = 1ULL << shape->shifts[depth],
	    space = 1ULL << shape->shifts[0];
	u64 address = (-(space / 2) + random_below(seed, space / 2)) & -size;
	u64 physical = random_below(seed, 1ULL << shape->physical_bits) & -size;
	u64 within = random_below(seed, size), *entry;
	struct translation found;
	struct machine machine;

	start(&machine, shape);
	entry = map(&machine, address, physical, depth);
	EXPECT(paging_translate(&machine.paging, address + within, &found));
	EXPECT_EQ(physical + within, found.physical);
	EXPECT_EQ(size - within, found.size);
	EXPECT(found.executable);
	expect_errno(&machine, address - 1, ENXIO);
	expect_errno(&machine, address + size, ENXIO);
	expect_errno(&machine, address % space, ENXIO);

	*entry |= shape->no_execute;
	EXPECT(paging_translate(&machine.paging, address, &found));
	EXPECT(!found.executable);
	*entry &= ~1ULL;
	expect_errno(&machine, address, ENXIO);
	free(machine.tables);
}

static void each_shape_translates_pages_and_blocks(void)
{
	u64 seed = 1;

	for (size_t i = 0; i < ARRAY_SIZE(shapes); i++)
		for (int round = 0; round < 50; round++)
			try_one_page(&shapes[i], &seed);
}

static void x86_has_huge_pages_of_a_gigabyte_and_no_more(void)
{
	struct translation found;
	struct machine machine;

	start(&machine, X86_SHAPE);
	map(&machine, 0xffff888040000000, 0x80000000, 2);
	EXPECT(paging_translate(&machine.paging, 0xffff888052345678, &found));
	EXPECT_EQ(0x92345678, found.physical);
	map(&machine, 0xffff888040000000, 0, 1);
	expect_errno(&machine, 0xffff888040000000, ENXIO);
	free(machine.tables);
}

static void arm64_ignores_a_pointers_tag(void)
{
	struct translation found;
	struct machine machine;

	start(&machine, ARM64_SHAPE);
	map(&machine, 0xffff000000001000, 0x7000, 4);
	EXPECT(paging_translate(&machine.paging, 0xf3ff000000001008, &found));
	EXPECT_EQ(0x7008, found.physical);
	free(machine.tables);
}

static void missing_table_is_not_an_unmapped_address(void)
{
	struct machine machine;

	start(&machine, X86_SHAPE);
	map(&machine, 0xffffffffc0000000, 0x7000, 4);
	machine.count--;
	expect_errno(&machine, 0xffffffffc0000000, ENODATA);
	free(machine.tables);
}

static enum cpu_evidence ask_arm64(const struct machine *machine, u64 sp,
				   u64 pc)
{
	u64 status[49] = { [45] = sp, [46] = pc };
	struct elf_note note = { "CORE", NT_PRSTATUS, (u8 *)status,
				 sizeof(status) };

	return machine->paging.arch->ask_cpu(&machine->paging, &note);
}

static void arm64_cpu_is_placed_by_its_program_counter(void)
{
	const u64 code = 0xffffa00000001000, stack = 0xffff800080002000;
	const u64 elsewhere = 0xffffb00000000000;
	struct machine machine;

	start(&machine, ARM64_SHAPE);
	map(&machine, code, 0x7000, 4);
	*map(&machine, stack, 0x8000, 4) |= PXN;
	/* Without KASLR, an earlier boot had its code there too. */
	EXPECT_EQ(CPU_SAYS_NOTHING, ask_arm64(&machine, stack, code));
	EXPECT(paging_init(&machine.paging,
			   ARM64_NOTE(4096, 48,
				      16) "KERNELOFFSET=200000000000\n",
			   read_tables, &machine));
	EXPECT_EQ(CPU_RUNS_IT, ask_arm64(&machine, stack, code));
	EXPECT_EQ(CPU_RUNS_ANOTHER, ask_arm64(&machine, elsewhere, elsewhere));
	EXPECT_EQ(CPU_SAYS_NOTHING, ask_arm64(&machine, stack, stack));
	EXPECT_EQ(CPU_SAYS_NOTHING, ask_arm64(&machine, 0x7000, 0x400000));
	free(machine.tables);
}

static void impossible_shapes_are_refused(void)
{
	static const char *const notes[] = {
		"",
		"SYMBOL(init_top_pgt)=ffffffffc1000000\n",
		ARM64_NOTE(8192, 48, 16),
		ARM64_NOTE(4096, 48, 0),
		ARM64_NOTE(4096, 48, 60),
		ARM64_NOTE(65536, 64, 16),
	};
	struct paging paging;

	for (size_t i = 0; i < ARRAY_SIZE(notes); i++)
		EXPECT(!paging_init(&paging, notes[i], read_tables, NULL));
}

int main(void)
{
	static const struct test_case cases[] = {
		TEST_CASE(each_shape_translates_pages_and_blocks),
		TEST_CASE(x86_has_huge_pages_of_a_gigabyte_and_no_more),
		TEST_CASE(arm64_ignores_a_pointers_tag),
		TEST_CASE(missing_table_is_not_an_unmapped_address),
		TEST_CASE(arm64_cpu_is_placed_by_its_program_counter),
		TEST_CASE(impossible_shapes_are_refused),
	};

	return RUN_CASES(cases);
}
