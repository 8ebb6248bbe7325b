// SPDX-License-Identifier: GPL-2.0-only
/*
 * The replay of a tiny x86-64 kernel that has a site of each kind, with edits to its tables,
 * to the code that they point at, and to its KASLR list.
 */
#include "../unit/made_x86.h"
#include "fuzz.h"

#define THUNKS (TEXT + 0x1000)
#define TEMPLATE (RODATA + 0x100)
#define TABLES (INIT + 0x4000)
#define PART_SIZE 256

static u8 kaslr_list[PART_SIZE];
static u64 free_place = SITE;

static u64 site(const char *code)
{
	on_disk(free_place, code);
	free_place += 16;
	return free_place - 16;
}

static void add_boot_time_tables(void)
{
	on_disk(INIT, "e8 ffff81fb");
	begin_table("__alt_instructions");
	put_alternative(site("90*8"), INIT, ONE_FEATURE, 8, 5);
	put_alternative(site("90*8"), INIT, OTHER_FEATURE | NOT, 8, 5);
	end_table("__alt_instructions_end");
	add_sites("__retpoline_sites", "__retpoline_sites_end",
		  site("e8 00000edb"));
	add_sites("__return_sites", "__return_sites_end", site("e9 00000fcb"));
	add_sites("__call_sites", "__call_sites_end", site("e8 000000bb"));
	add_sites("__smp_locks", "__smp_locks_end", site("f0 ff 00"));
	add_sites("__ibt_endbr_seal", "__ibt_endbr_seal_end",
		  site("f3 0f 1e fa"));
	add_variable("bits", 14);
	add_sites("__start_runtime_shift_bits", "__stop_runtime_shift_bits",
		  site("0c"));
}

static void add_run_time_tables(void)
{
	u64 call = add_variable("__SCK__pick", OTHER_FUNCTION);

	begin_table("__start___jump_table");
	put_distance(site("0f 1f 44 00 00"), 4);
	put_distance(FUNCTION, 4);
	put_distance(add_variable("key", 1), 8);
	end_table("__stop___jump_table");
	add_sites("__start_static_call_sites", "__stop_static_call_sites",
		  site("e8 00000efb"), call);
	begin_table("__start_mcount_loc");
	put_field(site("e8 00002000"), 8);
	end_table("__stop_mcount_loc");
}

static void make_kernel(void)
{
	start_6_12();
	set_feature(ONE_FEATURE);
	set_feature(FEATURE_RETPOLINE);
	set_feature(FEATURE_CALL_DEPTH);
	add_symbol("__x86_indirect_thunk_rax", THUNKS);
	add_symbol("__x86_indirect_call_thunk_rax", THUNKS + 0x40);
	add_symbol("__x86_indirect_jump_thunk_rax", THUNKS + 0x80);
	add_symbol("__x86_return_thunk", THUNKS + 0x100);
	add_symbol("skl_call_thunk_template", TEMPLATE);
	add_symbol("skl_call_thunk_tail",
		   TEMPLATE + on_disk(TEMPLATE, "65 48 c1 3d 00001ef7 05"));
	on_disk(FUNCTION - 16, "90*16");
	add_boot_time_tables();
	add_run_time_tables();
	made.slide = 0x200000;
	made.kaslr_list.bytes = kaslr_list;
	made.kaslr_list.size = parse_hex(
		"00000000 80e001d0 00000000 80e001d8 00000000 80e001dc",
		kaslr_list);
	/* Edits to a kernel that is refused as it is would test only the refusal. */
	EXPECT(!check_made_kernel());
}

/* An edit's last byte but one says which part it is to. */
static void edit_kernel(const u8 *edits, size_t size)
{
	u8 *parts[] = { made_bytes(TABLES, PART_SIZE, false),
			made_bytes(SITE, PART_SIZE, false),
			made_bytes(SITE, PART_SIZE, true), kaslr_list };
	const size_t sizes[] = { made.next_entry - TABLES, PART_SIZE, PART_SIZE,
				 made.kaslr_list.size };

	for (size_t at = 0; fits(at, EDIT_SIZE, size); at += EDIT_SIZE) {
		size_t part = edits[at + EDIT_SIZE - 2] % ARRAY_SIZE(parts);

		apply_edits(parts[part], sizes[part], edits + at, EDIT_SIZE);
	}
}

int LLVMFuzzerTestOneInput(const u8 *bytes, size_t size)
{
	if (!made.arch)
		make_kernel();
	edit_kernel(bytes, size);
	check_made_kernel();
	edit_kernel(bytes, size);
	return 0;
}
