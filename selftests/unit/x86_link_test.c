// SPDX-License-Identifier: GPL-2.0-only
/* What happens on x86-64 before any patching: KASLR, and the loading of a module. */
#include "made_x86.h"
#include "replay/module_image.h"

/* The kernel is linked at 0xffffffff80e00000, so SITE at 0x80e00100. */
static void slide_with(const char *list)
{
	static u8 bytes[64] __attribute__((aligned(4)));

	start_6_12();
	made.slide = 0x200000;
	made.kaslr_list =
		(struct blob){ .bytes = bytes, .size = parse_hex(list, bytes) };
}

static void kaslr_has_three_lists_in_6_12(void)
{
	slide_with("00000000 80e00100 00000000 80e00108 00000000 80e0010c");
	on_disk(SITE, "ffffffff80e00200 7f200010 80e00300");
	EXPECT_EXPLAINED(SITE, "ffffffff81000200 7f000010 81000300",
			 MECH_RELOCATION, BY_STATE);
	EXPECT_REFUSED(SITE + 8, "7f400010");
}

static void kaslr_has_two_lists_in_6_15(void)
{
	slide_with("00000000 80e00100 00000000 80e00108");
	on_disk(SITE, "ffffffff80e00200 80e00300");
	EXPECT_EXPLAINED(SITE, "ffffffff81000200 81000300", MECH_RELOCATION,
			 BY_STATE);
	EXPECT_REFUSED(SITE + 8, "80c00300");
}

static void four_lists_stop_the_check(void)
{
	slide_with("00000000*4");
	EXPECT_NOT_UNDERSTOOD("KASLR");
}

static void without_a_list_only_an_address_may_slide(void)
{
	slide_with("");
	add_symbol("_end", TEXT + 0xf000);
	on_disk(SITE, "80e00300 00000000 40000000");
	EXPECT_EXPLAINED(SITE, "81000300", MECH_RELOCATION, BY_FORM);
	EXPECT_REFUSED(SITE, "81200300");
	EXPECT_REFUSED(SITE + 8, "40200000");
}

static void resctrl_cuts_its_options_at_the_commas(void)
{
	static const char options[] = "!cmt,!mbmtotal,!mbmlocal,!l3cat";
	const u64 start = RODATA + 0x100;

	start_6_12();
	add_symbol("set_rdt_options", FUNCTION);
	bytes_on_disk(start, options, sizeof(options));
	EXPECT_REFUSED(start + 4, "00");
	in_memory(start + 14, "00");
	in_memory(start + 24, "00");
	EXPECT_EXPLAINED(start + 4, "00", MECH_BOOT_LEFTOVER, BY_FORM);
}

static u32 relocation_type;

/* Aims the start of the module at FUNCTION. */
static int relocate(struct check *check, struct object *module)
{
	struct relocation relocation = { relocation_type,
					 MODULE_TEXT,
					 FUNCTION,
					 { MECH_RELOCATION, BY_STATE, "" } };

	return check->arch->relocate(
		check, &(struct module_image){ .object = module }, &relocation);
}

static void a_module_is_relocated(void)
{
	start_6_12();
	made.link = relocate;
	relocation_type = R_X86_64_32S;
	EXPECT_EXPLAINED(MODULE_TEXT, "81000200", MECH_RELOCATION, BY_STATE);
	relocation_type = R_X86_64_PLT32;
	EXPECT_REFUSED(MODULE_TEXT, "81000200");
	EXPECT_EXPLAINED(MODULE_TEXT, "c1000200", MECH_RELOCATION, BY_STATE);
	relocation_type = R_X86_64_64;
	EXPECT_EXPLAINED(MODULE_TEXT, "ffffffff81000200", MECH_RELOCATION,
			 BY_STATE);
	relocation_type = R_X86_64_PC64;
	EXPECT_EXPLAINED(MODULE_TEXT, "ffffffffc1000200", MECH_RELOCATION,
			 BY_STATE);
	relocation_type = R_X86_64_GOTPCREL;
	EXPECT_NOT_UNDERSTOOD("unknown type 9");
}

/* The table is 0x2000 behind the code, whose offsets 0x20 and 0x10 it names. */
static void the_exception_table_is_sorted(void)
{
	start_6_12();
	add_section(
		"__ex_table", MODULE_RODATA,
		on_disk(MODULE_RODATA,
			"ffffe020 ffffe07c 00000001 ffffe004 ffffe080 00000002"));
	EXPECT_REFUSED(MODULE_RODATA,
		       "ffffe004 ffffe080 00000002 ffffe020 ffffe07c 00000001");
	EXPECT_EXPLAINED(
		MODULE_RODATA,
		"ffffe010 ffffe08c 00000002 ffffe014 ffffe070 00000001",
		MECH_TABLE_SORT, BY_STATE);
}

static void types_say_that_an_older_entry_has_a_handler(void)
{
	start_6_1();
	add_structure("exception_table_entry", 12,
		      "insn 0 4, fixup 4 4, handler 8 4");
	add_section(
		"__ex_table", MODULE_RODATA,
		on_disk(MODULE_RODATA,
			"ffffe020 ffffe07c 00000100 ffffe004 ffffe080 00000200"));
	EXPECT_EXPLAINED(
		MODULE_RODATA,
		"ffffe010 ffffe08c 0000020c ffffe014 ffffe070 000000f4",
		MECH_TABLE_SORT, BY_STATE);
}

static void unwind_entries_move_with_their_addresses(void)
{
	start_6_12();
	add_section(".orc_unwind_ip", MODULE_RODATA,
		    on_disk(MODULE_RODATA, "ffffe020 ffffe00c"));
	add_section(".orc_unwind", MODULE_RODATA + 8,
		    on_disk(MODULE_RODATA + 8, "01*6 02*6"));
	EXPECT_EXPLAINED(MODULE_RODATA, "ffffe010 ffffe01c 02*6 01*6",
			 MECH_TABLE_SORT, BY_STATE);
	EXPECT_REFUSED(MODULE_RODATA + 8, "01*6 02*6");
}

static void entries_for_one_address_may_come_in_either_order(void)
{
	start_6_12();
	add_section(".orc_unwind_ip", MODULE_RODATA,
		    on_disk(MODULE_RODATA, "ffffe020 ffffe01c"));
	add_section(".orc_unwind", MODULE_RODATA + 8,
		    on_disk(MODULE_RODATA + 8, "01*6 02*6"));
	EXPECT_CLEAN();
	EXPECT_EXPLAINED(MODULE_RODATA + 8, "02*6 01*6", MECH_TABLE_SORT,
			 BY_STATE);
	EXPECT_REFUSED(MODULE_RODATA + 8, "02*12");
}

static int fail_the_source(struct check *check, struct object *module)
{
	(void)module;
	live_keep_failure(check->live, "a page is missing");
	return 0;
}

static void a_table_whose_twin_is_partly_lost_is_in_doubt(void)
{
	start_6_12();
	add_section(".orc_unwind_ip", MODULE_RODATA,
		    on_disk(MODULE_RODATA, "ffffe020 ffffe00c"));
	add_section(".orc_unwind", MODULE_RODATA + MODULE_PART_SIZE - 6, 12);
	in_memory(MODULE_RODATA, "ffffe010 ffffe01c");
	in_memory(MODULE_RODATA + 0x40, "01");
	made.link = fail_the_source;
	EXPECT_EQ(UNCONFIRMED, certainty_of_finding(MODULE_RODATA));
	EXPECT_EQ(BY_STATE, certainty_of_finding(MODULE_RODATA + 0x40));
}

static void a_cut_exception_table_stops_the_check(void)
{
	start_6_12();
	add_section("__ex_table", MODULE_RODATA, 16);
	EXPECT_NOT_UNDERSTOOD("__ex_table");
}

int main(void)
{
	static const struct test_case cases[] = {
		TEST_CASE(kaslr_has_three_lists_in_6_12),
		TEST_CASE(kaslr_has_two_lists_in_6_15),
		TEST_CASE(four_lists_stop_the_check),
		TEST_CASE(without_a_list_only_an_address_may_slide),
		TEST_CASE(resctrl_cuts_its_options_at_the_commas),
		TEST_CASE(a_module_is_relocated),
		TEST_CASE(the_exception_table_is_sorted),
		TEST_CASE(types_say_that_an_older_entry_has_a_handler),
		TEST_CASE(unwind_entries_move_with_their_addresses),
		TEST_CASE(entries_for_one_address_may_come_in_either_order),
		TEST_CASE(a_table_whose_twin_is_partly_lost_is_in_doubt),
		TEST_CASE(a_cut_exception_table_stops_the_check),
	};

	return RUN_CASES(cases);
}
