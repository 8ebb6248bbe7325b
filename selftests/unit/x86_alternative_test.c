// SPDX-License-Identifier: GPL-2.0-only
/* Alternatives and paravirt calls on x86-64. */
#include "made_x86.h"

#define PV_OPS (DATA + 0x1000)

static void replacement_is_padded_with_one_nop(void)
{
	start_6_1();
	add_alternative("90*8", "0f ae e8", ONE_FEATURE);
	set_feature(ONE_FEATURE);
	EXPECT_EXPLAINED(SITE, "0f ae e8 0f 1f 44 00 00", MECH_ALTERNATIVE,
			 BY_STATE);
	EXPECT_REFUSED(SITE, "0f ae e8 90*5");
	EXPECT_REFUSED(SITE, "0f 1f 84 00*5");
	EXPECT_REFUSED(SITE, "90*8");
}

static void unmatched_nops_merge_into_eights_in_6_1(void)
{
	start_6_1();
	add_alternative("90*12", "0f ae e8", ONE_FEATURE);
	EXPECT_EXPLAINED(SITE, "0f 1f 84 00*5 0f 1f 40 00", MECH_ALTERNATIVE,
			 BY_STATE);
	EXPECT_DETAIL(SITE, "no feature 1*32+3");
	EXPECT_REFUSED(SITE, "eb 0a cc*10");
}

/* Two features have had this number. */
static void expect_feature_in(const char *function, const char *detail)
{
	start_6_12();
	add_symbol(function, SITE);
	add_alternative("90*3", "0f ae e8", 3 * 32 + 18);
	EXPECT_EXPLAINED(SITE, "0f 1f 00", MECH_ALTERNATIVE, BY_STATE);
	EXPECT_DETAIL(SITE, detail);
}

static void a_feature_is_named_by_the_function_that_tests_it(void)
{
	expect_feature_in("read_tsc.isra.0", "no lfence_rdtsc");
}

static void another_function_gives_that_number_another_name(void)
{
	expect_feature_in("entry_SYSRETQ_unsafe_stack", "no clear_cpu_buf");
}

static void a_feature_stays_a_number_without_its_function(void)
{
	expect_feature_in("read_tsc_too", "no feature 3*32+18");
}

static void eleven_nops_become_one_in_6_12(void)
{
	start_6_12();
	add_alternative("66 90 90*9", "0f ae e8", ONE_FEATURE);
	EXPECT_EXPLAINED(SITE, "66 66 2e 0f 1f 84 00*5", MECH_ALTERNATIVE,
			 BY_STATE);
	EXPECT_REFUSED(SITE, "0f 1f 84 00*5 0f 1f 00");
}

static void more_nops_are_jumped_over_in_6_12(void)
{
	start_6_12();
	add_alternative("eb 0c 90*12", "0f ae e8", ONE_FEATURE);
	EXPECT_EXPLAINED(SITE, "eb 0c eb 0a cc*10", MECH_ALTERNATIVE, BY_STATE);
	EXPECT_REFUSED(SITE, "eb 0c cc*12");
}

static void very_many_nops_take_a_long_jump(void)
{
	start_6_12();
	add_alternative("90*128", "0f ae e8", ONE_FEATURE);
	EXPECT_EXPLAINED(SITE, "e9 0000007b cc*123", MECH_ALTERNATIVE,
			 BY_STATE);
	EXPECT_REFUSED(SITE, "eb 7e cc*126");
}

static void a_call_is_aimed_again_in_6_1(void)
{
	start_6_1();
	add_alternative("90*5", "e8 ffff81fb", FEATURE_ALWAYS);
	EXPECT_EXPLAINED(SITE, "e8 000000fb", MECH_ALTERNATIVE, BY_STATE);
	EXPECT_REFUSED(SITE, "e8 ffff81fb");
}

static void a_near_jump_shrinks_before_a_nop_in_6_1(void)
{
	start_6_1();
	add_alternative("90*5", "e9 ffff813b", FEATURE_ALWAYS);
	EXPECT_EXPLAINED(SITE, "eb 3e 0f 1f 00", MECH_ALTERNATIVE, BY_STATE);
	EXPECT_REFUSED(SITE, "eb 3e cc cc cc");
}

static void a_near_jump_shrinks_before_breakpoints_in_6_12(void)
{
	start_6_12();
	add_alternative("90*5", "e9 ffff813b", FEATURE_ALWAYS);
	EXPECT_EXPLAINED(SITE, "eb 3e cc cc cc", MECH_ALTERNATIVE, BY_STATE);
	EXPECT_REFUSED(SITE, "eb 3e 0f 1f 00");
}

/* A load from DATA, and a branch back to that load. */
static void only_what_leaves_the_replacement_is_aimed_again(void)
{
	start_6_12();
	add_alternative("90*9", "48 8b 05 ffffdff9 75 f7", FEATURE_ALWAYS);
	EXPECT_EXPLAINED(SITE, "48 8b 05 00005ef9 75 f7", MECH_ALTERNATIVE,
			 BY_STATE);
	EXPECT_REFUSED(SITE, "48 8b 05 ffffdff9 75 f7");
}

static void expect_inverted(u32 flag)
{
	add_alternative("fa", "fb", ONE_FEATURE | flag);
	EXPECT_EXPLAINED(SITE, "fb", MECH_ALTERNATIVE, BY_STATE);
	set_feature(ONE_FEATURE);
	EXPECT_REFUSED(SITE, "fb");
}

static void not_is_the_features_top_bit_in_6_1(void)
{
	start_6_1();
	expect_inverted(OLD_NOT);
}

static void not_is_a_flag_in_6_12(void)
{
	start_6_12();
	expect_inverted(NOT);
}

static void the_last_match_wins_and_fills_the_longest_length(void)
{
	start_6_12();
	on_disk(SITE, "fa 90*4");
	on_disk(INIT, "0f ae e8 0f 31");
	begin_table("__alt_instructions");
	put_alternative(SITE, INIT, ONE_FEATURE, 3, 3);
	put_alternative(SITE, INIT + 3, OTHER_FEATURE, 5, 2);
	end_table("__alt_instructions_end");
	set_feature(ONE_FEATURE);
	EXPECT_EXPLAINED(SITE, "0f ae e8 66 90", MECH_ALTERNATIVE, BY_STATE);
	set_feature(OTHER_FEATURE);
	EXPECT_REFUSED(SITE, "0f ae e8 66 90");
	EXPECT_EXPLAINED(SITE, "0f 31 0f 1f 00", MECH_ALTERNATIVE, BY_STATE);
}

static void a_modules_nested_entry_is_widened(void)
{
	start_6_12();
	on_disk(MODULE_TEXT, "0f 1f 44 00 00");
	begin_section();
	put_alternative(MODULE_TEXT, MODULE_TEXT + 0x100, ONE_FEATURE, 3, 0);
	put_alternative(MODULE_TEXT, MODULE_TEXT + 0x100, OTHER_FEATURE, 5, 0);
	end_section(".altinstructions");
	EXPECT_EXPLAINED(MODULE_RODATA + 12, "05", MECH_ALTERNATIVE, BY_STATE);
	EXPECT_REFUSED(MODULE_RODATA + 12, "04");
}

static void without_state_a_lone_site_is_outvoted(void)
{
	start_6_12();
	made.has_state = false;
	on_disk(SITE, "fa fa fa");
	on_disk(INIT, "fb");
	begin_table("__alt_instructions");
	for (int i = 0; i < 3; i++)
		put_alternative(SITE + i, INIT, ONE_FEATURE, 1, 1);
	end_table("__alt_instructions_end");
	EXPECT_REFUSED(SITE, "fb");
	EXPECT_EXPLAINED(SITE, "fb fb fb", MECH_ALTERNATIVE, BY_FORM);
	EXPECT_REFUSED(SITE + 1, "fa");
}

static void without_state_a_hidden_feature_is_unknown(void)
{
	const struct object *kernel;

	start_6_12();
	made.has_state = false;
	on_disk(SITE, "fa");
	on_disk(INIT, "fb fc");
	begin_table("__alt_instructions");
	put_alternative(SITE, INIT, ONE_FEATURE, 1, 1);
	put_alternative(SITE, INIT + 1, OTHER_FEATURE, 1, 1);
	end_table("__alt_instructions_end");
	EXPECT_EXPLAINED(SITE, "fc", MECH_ALTERNATIVE, BY_FORM);
	kernel = made.verdict.objects.items[0];
	EXPECT(kernel->choices.count == 2);
	vec_for_each(choice, &kernel->choices)
		EXPECT(choice->is_known == (choice->control == OTHER_FEATURE));
}

static void a_feature_may_have_been_cleared_since(void)
{
	u64 cleared;

	start_6_12();
	cleared = add_variable("cpu_caps_cleared", 0);
	add_alternative("fa", "fb", ONE_FEATURE);
	EXPECT_REFUSED(SITE, "fb");
	in_memory(cleared + 4, "08");
	EXPECT_EXPLAINED(SITE, "fb", MECH_ALTERNATIVE, BY_FORM);
	EXPECT_DETAIL(SITE, "feature 1*32+3, cleared since");
}

static void a_later_cpu_may_have_lacked_a_feature(void)
{
	u64 own;

	start_6_12();
	own = add_variable("cpu_info", 0) + 0x400 + (FEATURE_BITS - DATA);
	add_variable("__per_cpu_offset", 0x400);
	add_alternative("fa", "fb", ONE_FEATURE);
	EXPECT_REFUSED(SITE, "fb");
	in_memory(own + 4, "08");
	EXPECT_EXPLAINED(SITE, "fb", MECH_ALTERNATIVE, BY_FORM);
}

/* The site jumps to "testb $8, FEATURE_BITS + 4". */
static void without_types_a_test_of_the_bits_shows_where_they_are(void)
{
	start_without_types(true);
	add_alternative("e9 00007ffb", "", ONE_FEATURE);
	on_disk(INIT + 0x100, "f6 05 ffffdf25 08");
	EXPECT_REFUSED(SITE, "0f 1f 44 00 00");
	set_feature(ONE_FEATURE);
	EXPECT_EXPLAINED(SITE, "0f 1f 44 00 00", MECH_ALTERNATIVE, BY_STATE);
}

static void types_give_the_layout_of_an_entry(void)
{
	start_6_12();
	add_structure(
		"alt_instr", 14,
		"replacementlen 0 1, instrlen 1 1, ft_flags 2 4, repl_offset 6 4, instr_offset 10 4");
	begin_table("__alt_instructions");
	put_field(on_disk(INIT, "fb"), 1);
	put_field(on_disk(SITE, "fa 90 90"), 1);
	put_field(FEATURE_ALWAYS, 4);
	put_distance(INIT, 4);
	put_distance(SITE, 4);
	end_table("__alt_instructions_end");
	EXPECT_EXPLAINED(SITE, "fb 66 90", MECH_ALTERNATIVE, BY_STATE);
}

static void a_field_that_is_not_known_stops_the_check(void)
{
	start_6_1();
	add_structure(
		"alt_instr", 13,
		"instr_offset 0 4, repl_offset 4 4, cpuid 8 2, instrlen 10 1, replacementlen 11 1, padlen 12 1");
	add_alternative("fa", "fb", ONE_FEATURE);
	EXPECT_NOT_UNDERSTOOD(".altinstructions has a layout");
}

static void a_flag_that_is_not_known_stops_the_check(void)
{
	start_6_12();
	add_alternative("fa", "fb", ONE_FEATURE | 0x40000);
	EXPECT_NOT_UNDERSTOOD(".altinstructions has a layout");
}

static void a_kernel_with_other_nops_stops_the_check(void)
{
	start_kernel(&x86_arch);
	EXPECT_NOT_UNDERSTOOD("x86nops");
}

/* SITE calls through the second slot of pv_ops, which holds FUNCTION. */
static void expect_direct_calls(const char *nop_function,
				const char *bug_function)
{
	add_symbol("pv_ops", PV_OPS);
	add_symbol(bug_function, TEXT + 0x400);
	add_symbol(nop_function, TEXT + 0x500);
	number_in_memory(PV_OPS + 8, FUNCTION, 8);
	EXPECT_EXPLAINED(SITE, "e8 000000fb 90", MECH_PARAVIRT, BY_STATE);
	EXPECT_DETAIL(SITE, "function");
	EXPECT_REFUSED(SITE, "e8 000001fb 90");
	EXPECT_REFUSED(SITE, "66 0f 1f 44 00 00");
	number_in_memory(PV_OPS + 8, 0, 8);
	EXPECT_EXPLAINED(SITE, "e8 000002fb 90", MECH_PARAVIRT, BY_STATE);
	number_in_memory(PV_OPS + 8, TEXT + 0x500, 8);
	EXPECT_EXPLAINED(SITE, "66 0f 1f 44 00 00", MECH_PARAVIRT, BY_STATE);

	made.has_state = false;
	EXPECT_EXPLAINED(SITE, "e8 000001fb 90", MECH_PARAVIRT, BY_FORM);
	EXPECT_REFUSED(SITE, "e8 000001fc 90");
}

static void paravirt_has_its_own_table_in_6_1(void)
{
	start_6_1();
	on_disk(SITE, "ff 15 00006f02");
	add_paravirt_site();
	expect_direct_calls("_paravirt_nop", "paravirt_BUG");
}

static void paravirt_is_an_alternative_in_6_12(void)
{
	start_6_12();
	add_alternative("ff 15 00006f02", "e8 00000000",
			FEATURE_ALWAYS | DIRECT_CALL);
	expect_direct_calls("nop_func", "BUG_func");
}

static void a_jump_over_nops_is_merged_with_them_in_6_8(void)
{
	start_6_8();
	add_alternative("eb 28 90*40", "0f ae e8", ONE_FEATURE);
	EXPECT_EXPLAINED(SITE, "eb 28 cc*40", MECH_ALTERNATIVE, BY_STATE);
	EXPECT_REFUSED(SITE, "eb 28 eb 26 cc*38");
}

static void a_jump_over_a_few_nops_becomes_a_nop_in_6_8(void)
{
	start_6_8();
	add_alternative("fa eb 03 90*3 fb", "0f ae e8", ONE_FEATURE);
	EXPECT_EXPLAINED(SITE, "fa 0f 1f 44 00 00 fb", MECH_ALTERNATIVE,
			 BY_STATE);
	EXPECT_REFUSED(SITE, "fa eb 03 0f 1f 00 fb");
}

static void a_jump_past_the_nops_stays_in_6_8(void)
{
	start_6_8();
	add_alternative("eb 04 90*3 fb", "0f ae e8", ONE_FEATURE);
	EXPECT_EXPLAINED(SITE, "eb 04 0f 1f 00 fb", MECH_ALTERNATIVE, BY_STATE);
	EXPECT_REFUSED(SITE, "0f 1f 44 00 00 fb");
}

static void a_last_nop_is_rewritten_only_until_6_10(void)
{
	start_6_12();
	add_alternative("0f 1f 40 08", "0f ae e8", ONE_FEATURE);
	EXPECT_CLEAN();
	EXPECT_REFUSED(SITE, "0f 1f 40 00");
	add_symbol("__optimize_nops", TEXT + 0x3000);
	EXPECT_EXPLAINED(SITE, "0f 1f 40 00", MECH_ALTERNATIVE, BY_STATE);
}

static void paravirt_entries_have_six_bytes_in_6_7(void)
{
	start_6_8();
	on_disk(SITE, "ff 15 00006f02");
	begin_table("__parainstructions");
	put_distance(SITE, 4);
	put_field(1, 1);
	put_field(6, 1);
	end_table("__parainstructions_end");
	expect_direct_calls("_paravirt_nop", "paravirt_BUG");
}

/* Three entries of 16 bytes could as well be eight of six. */
static void the_size_of_the_paravirt_table_does_not_decide_its_layout(void)
{
	start_6_1();
	on_disk(SITE, "ff 15 00006f02");
	begin_table("__parainstructions");
	for (int i = 0; i < 3; i++) {
		put_field(SITE, 8);
		put_field(0x0601, 8);
	}
	end_table("__parainstructions_end");
	expect_direct_calls("_paravirt_nop", "paravirt_BUG");
}

#define HYPERCALL_PAGE (TEXT + 0x1000)
#define IRET_STUB (HYPERCALL_PAGE + 23 * 32ULL)

/* Fills the page as Xen does, with each stub's number between @before and @after. */
static u64 start_under_xen(const char *original, const char *before,
			   const char *after)
{
	start_6_8();
	add_symbol("hypercall_page", HYPERCALL_PAGE);
	for (u64 number = 0; number < 128; number++) {
		u64 at = HYPERCALL_PAGE + number * 32;

		on_disk(at, original);
		at += in_memory(at, before);
		number_in_memory(at, number, 4);
		in_memory(at + 4, after);
	}
	return add_variable("xen_domain_type", 2);
}

static void xen_fills_the_hypercall_page_on_intel(void)
{
	u64 domain_type = start_under_xen("c3 cc*31", "b8", "0f 01 c1 c3");

	EXPECT_EXPLAINED(IRET_STUB, "0f 0b cc*30", MECH_PARAVIRT, BY_FORM);
	EXPECT_REFUSED(HYPERCALL_PAGE + 32, "b8 00000002");
	EXPECT_REFUSED(HYPERCALL_PAGE + 32, "b8 00000001 0f 01 d9");
	EXPECT_REFUSED(HYPERCALL_PAGE + 9, "90");
	in_memory(domain_type, "00");
	EXPECT_REFUSED(HYPERCALL_PAGE, "b8 00000000 0f 01 c1 c3");
}

static void an_older_xen_on_amd_leaves_the_rest_of_the_page(void)
{
	start_under_xen("90*31 c3", "b8", "0f 01 d9 c3");
	EXPECT_EXPLAINED(IRET_STUB, "0f 0b 90*29 c3", MECH_PARAVIRT, BY_FORM);
	EXPECT_REFUSED(IRET_STUB + 31, "cc");
}

static void a_paravirtualised_guest_makes_hypercalls_by_syscall(void)
{
	start_under_xen("90*31 c3", "51 41 53 b8", "0f 05 41 5b 59 c3 cc*18");
	EXPECT_EXPLAINED(IRET_STUB, "51 41 53 50 b8 00000017 0f 05 cc*21",
			 MECH_PARAVIRT, BY_FORM);
	EXPECT_REFUSED(IRET_STUB, "0f 0b cc*30");
}

static void only_a_paravirtualised_guest_returns_through_xen(void)
{
	u64 domain_type;

	start_6_12();
	add_symbol("early_xen_iret_patch", SITE);
	add_symbol("xen_iret", FUNCTION);
	domain_type = add_variable("xen_domain_type", 2);
	on_disk(SITE, "e9 00000000");
	EXPECT_CLEAN();
	EXPECT_REFUSED(SITE, "e9 000000fb");
	in_memory(domain_type, "01");
	EXPECT_EXPLAINED(SITE, "e9 000000fb", MECH_PARAVIRT, BY_STATE);
	EXPECT_REFUSED(SITE, "e9 00000000");
	made.has_state = false;
	EXPECT_EXPLAINED(SITE, "e9 000000fb", MECH_PARAVIRT, BY_FORM);
	EXPECT_REFUSED(SITE, "e9 000001fb");
	in_memory(SITE, "e9 00000000");
	EXPECT_CLEAN();
}

int main(void)
{
	static const struct test_case cases[] = {
		TEST_CASE(replacement_is_padded_with_one_nop),
		TEST_CASE(unmatched_nops_merge_into_eights_in_6_1),
		TEST_CASE(a_feature_is_named_by_the_function_that_tests_it),
		TEST_CASE(another_function_gives_that_number_another_name),
		TEST_CASE(a_feature_stays_a_number_without_its_function),
		TEST_CASE(eleven_nops_become_one_in_6_12),
		TEST_CASE(more_nops_are_jumped_over_in_6_12),
		TEST_CASE(very_many_nops_take_a_long_jump),
		TEST_CASE(a_call_is_aimed_again_in_6_1),
		TEST_CASE(a_near_jump_shrinks_before_a_nop_in_6_1),
		TEST_CASE(a_near_jump_shrinks_before_breakpoints_in_6_12),
		TEST_CASE(only_what_leaves_the_replacement_is_aimed_again),
		TEST_CASE(not_is_the_features_top_bit_in_6_1),
		TEST_CASE(not_is_a_flag_in_6_12),
		TEST_CASE(the_last_match_wins_and_fills_the_longest_length),
		TEST_CASE(a_modules_nested_entry_is_widened),
		TEST_CASE(without_state_a_lone_site_is_outvoted),
		TEST_CASE(without_state_a_hidden_feature_is_unknown),
		TEST_CASE(a_feature_may_have_been_cleared_since),
		TEST_CASE(a_later_cpu_may_have_lacked_a_feature),
		TEST_CASE(
			without_types_a_test_of_the_bits_shows_where_they_are),
		TEST_CASE(types_give_the_layout_of_an_entry),
		TEST_CASE(a_field_that_is_not_known_stops_the_check),
		TEST_CASE(a_flag_that_is_not_known_stops_the_check),
		TEST_CASE(a_kernel_with_other_nops_stops_the_check),
		TEST_CASE(paravirt_has_its_own_table_in_6_1),
		TEST_CASE(paravirt_is_an_alternative_in_6_12),
		TEST_CASE(a_jump_over_nops_is_merged_with_them_in_6_8),
		TEST_CASE(a_jump_over_a_few_nops_becomes_a_nop_in_6_8),
		TEST_CASE(a_jump_past_the_nops_stays_in_6_8),
		TEST_CASE(a_last_nop_is_rewritten_only_until_6_10),
		TEST_CASE(paravirt_entries_have_six_bytes_in_6_7),
		TEST_CASE(
			the_size_of_the_paravirt_table_does_not_decide_its_layout),
		TEST_CASE(xen_fills_the_hypercall_page_on_intel),
		TEST_CASE(an_older_xen_on_amd_leaves_the_rest_of_the_page),
		TEST_CASE(a_paravirtualised_guest_makes_hypercalls_by_syscall),
		TEST_CASE(only_a_paravirtualised_guest_returns_through_xen),
	};

	return RUN_CASES(cases);
}
