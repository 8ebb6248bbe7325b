// SPDX-License-Identifier: GPL-2.0-only
/* Retpolines, returns, call depth tracking, ENDBR and CFI on x86-64. */
#include "made_x86.h"

#define THUNKS (TEXT + 0x1000)
#define TEMPLATE (RODATA + 0x100)
/* In the upper half of SITE's cache line. */
#define UPPER_SITE (SITE + 0x20)

/* Branches from SITE to the thunks. */
#define CALL_RAX "e8 00000efb"
#define JUMP_RAX "e9 00000efb"
#define JNE_RAX "0f 85 00000efa"
#define CALL_R11 "e8 0000105b"
#define CS_CALL_R11 "2e e8 0000105a"

static void add_thunks(void)
{
	add_symbol("__x86_indirect_thunk_rax", THUNKS);
	add_symbol("__x86_indirect_thunk_rcx", THUNKS + 32);
	add_symbol("__x86_indirect_call_thunk_rax", THUNKS + 0x400);
	add_symbol("__x86_indirect_call_thunk_rcx", THUNKS + 0x420);
	add_symbol("__x86_indirect_jump_thunk_rax", THUNKS + 0x600);
	add_symbol("__x86_indirect_jump_thunk_rcx", THUNKS + 0x620);
	add_symbol("__x86_indirect_its_thunk_rax", THUNKS + 0x800);
	add_symbol("__x86_indirect_its_thunk_rcx", THUNKS + 0x840);
}

static void add_retpoline(void)
{
	add_thunks();
	add_sites("__retpoline_sites", "__retpoline_sites_end", SITE);
}

#define EXPECT_RETPOLINE(original, patched)                                \
	do {                                                               \
		on_disk(SITE, original);                                   \
		EXPECT_EXPLAINED(SITE, patched, MECH_RETPOLINE, BY_STATE); \
	} while (0)

static void retpolines_stay_while_they_are_on(void)
{
	start_6_1();
	add_retpoline();
	set_feature(FEATURE_RETPOLINE);
	on_disk(SITE, CALL_RAX);
	EXPECT_CLEAN();
	EXPECT_REFUSED(SITE, "ff d0 0f 1f 00");
}

static void retpolines_become_plain_branches(void)
{
	start_6_1();
	add_retpoline();
	EXPECT_RETPOLINE(CALL_RAX, "ff d0 0f 1f 00");
	EXPECT_REFUSED(SITE, "ff d1 0f 1f 00");
	EXPECT_REFUSED(SITE, CALL_RAX);
	EXPECT_RETPOLINE(JUMP_RAX, "ff e0 cc 66 90");
	EXPECT_RETPOLINE(CS_CALL_R11, "41 ff d3 0f 1f 00");
	EXPECT_RETPOLINE(JNE_RAX, "74 04 ff e0 cc 90");
	EXPECT_REFUSED(SITE, "75 04 ff e0 cc 90");
}

static void newer_kernels_pad_with_prefixes(void)
{
	start_6_12();
	add_retpoline();
	EXPECT_RETPOLINE(CALL_RAX, "2e 2e 2e ff d0");
	EXPECT_RETPOLINE(JUMP_RAX, "ff e0 cc cc cc");
	EXPECT_REFUSED(SITE, "2e 2e 2e ff e0");
}

static void lfence_comes_first_where_it_fits(void)
{
	start_6_12();
	add_retpoline();
	set_feature(FEATURE_RETPOLINE);
	set_feature(FEATURE_RETPOLINE_LFENCE);
	EXPECT_RETPOLINE(JUMP_RAX, "0f ae e8 ff e0");
	EXPECT_RETPOLINE(CS_CALL_R11, "0f ae e8 41 ff d3");
	EXPECT_REFUSED(SITE, "41 ff d3 0f 1f 00");
	on_disk(SITE, CALL_R11 " 00");
	EXPECT_CLEAN();
	EXPECT_REFUSED(SITE, "41 ff d3 66 90");
}

static void its_moves_the_lower_half_of_a_cache_line_to_thunks(void)
{
	start_6_12();
	add_thunks();
	add_sites("__retpoline_sites", "__retpoline_sites_end", SITE,
		  UPPER_SITE);
	on_disk(UPPER_SITE, "e8 00000edb");
	in_memory(UPPER_SITE, "ff d0 0f 1f 00");
	EXPECT_RETPOLINE(CALL_RAX, "e8 000016fb");
	EXPECT_REFUSED(SITE, "e8 0000173b");
	EXPECT_REFUSED(UPPER_SITE, "e8 000016db");
}

static void an_its_thunk_on_the_heap_is_read(void)
{
	start_6_12();
	add_retpoline();
	in_memory(HEAP, "ff e0 cc");
	EXPECT_RETPOLINE(CALL_RAX, "e8 3f0ffefb");
	in_memory(HEAP, "ff e1 cc");
	EXPECT_REFUSED(SITE, "e8 3f0ffefb");
	made.has_state = false;
	EXPECT_EXPLAINED(SITE, "e8 3f0ffefb", MECH_RETPOLINE, UNCONFIRMED);
}

static void add_returns(void)
{
	add_symbol("__x86_return_thunk", THUNKS);
	add_symbol("srso_return_thunk", THUNKS + 0x100);
	add_symbol("its_return_thunk", THUNKS + 0x200);
	add_sites("__return_sites", "__return_sites_end", SITE, UPPER_SITE);
	on_disk(SITE, "e9 00000efb");
	on_disk(UPPER_SITE, "e9 00000edb");
}

static void returns_become_plain(void)
{
	start_6_1();
	add_returns();
	on_disk(UPPER_SITE, "2e e9 00000eda");
	in_memory(UPPER_SITE, "c3 cc*5");
	EXPECT_EXPLAINED(SITE, "c3 cc*4", MECH_RETURN, BY_STATE);
	EXPECT_REFUSED(SITE, "c3 90*4");
	EXPECT_REFUSED(SITE, "e9 00000efb");
}

static void returns_go_to_the_chosen_thunk(void)
{
	start_6_12();
	add_returns();
	set_feature(FEATURE_RETHUNK);
	add_variable("x86_return_thunk", THUNKS + 0x100);
	in_memory(UPPER_SITE, "e9 00000fdb");
	EXPECT_EXPLAINED(SITE, "e9 00000ffb", MECH_RETURN, BY_STATE);
	EXPECT_DETAIL(SITE, "srso_return_thunk");
	EXPECT_REFUSED(SITE, "e9 000010fb");
	EXPECT_REFUSED(UPPER_SITE, "c3 cc*4");

	made.has_state = false;
	EXPECT_EXPLAINED(SITE, "e9 00000ffb", MECH_RETURN, BY_FORM);
	EXPECT_REFUSED(SITE, "e9 000000fb");
}

static void its_needs_its_return_thunk_in_the_lower_half_only(void)
{
	start_6_12();
	add_returns();
	set_feature(FEATURE_RETHUNK);
	add_variable("x86_return_thunk", THUNKS + 0x200);
	in_memory(UPPER_SITE, "c3 cc*4");
	EXPECT_EXPLAINED(SITE, "e9 000010fb", MECH_RETURN, BY_STATE);
	EXPECT_REFUSED(SITE, "c3 cc*4");
	EXPECT_REFUSED(UPPER_SITE, "e9 000010db");
}

/* "sarq $5, %gs:counter", with the counter at DATA, and as it is before a function. */
#define RELATIVE_TEMPLATE "65 48 c1 3d 00001ef7 05"
#define FUNCTIONS_PAD "65 48 c1 3d 00005e00 05"
/* Before 6.8 the counter's address was absolute. */
#define ABSOLUTE_TEMPLATE "65 48 c1 3c 25 00001000 05"

static void track_call_depth(const char *template)
{
	add_thunks();
	set_feature(FEATURE_RETPOLINE);
	set_feature(FEATURE_CALL_DEPTH);
	add_symbol("skl_call_thunk_template", TEMPLATE);
	add_symbol("skl_call_thunk_tail",
		   TEMPLATE + on_disk(TEMPLATE, template));
	on_disk(FUNCTION - 16, "90*16");
}

static void add_call(void)
{
	on_disk(SITE, "e8 000000fb");
	add_sites("__call_sites", "__call_sites_end", SITE);
}

static void a_call_goes_through_its_callees_padding(void)
{
	start_6_12();
	track_call_depth(RELATIVE_TEMPLATE);
	add_call();
	in_memory(SITE, "e8 000000f2");
	EXPECT_EXPLAINED(FUNCTION - 9, FUNCTIONS_PAD, MECH_CALL_DEPTH,
			 BY_STATE);
	EXPECT_EXPLAINED(SITE, "e8 000000f2", MECH_CALL_DEPTH, BY_STATE);
	EXPECT_REFUSED(SITE, "e8 000000fb");
	EXPECT_REFUSED(FUNCTION - 9, RELATIVE_TEMPLATE);
	EXPECT_REFUSED(FUNCTION - 9, "90*9");
}

static void an_absolute_template_is_copied_as_it_is(void)
{
	start_6_1();
	track_call_depth(ABSOLUTE_TEMPLATE);
	add_call();
	in_memory(FUNCTION - 10, ABSOLUTE_TEMPLATE);
	EXPECT_EXPLAINED(SITE, "e8 000000f1", MECH_CALL_DEPTH, BY_STATE);
	EXPECT_REFUSED(SITE, "e8 000000f2");
}

static void entry_code_gets_no_pad_though_a_duplicate_comes_first(void)
{
	start_6_12();
	track_call_depth(RELATIVE_TEMPLATE);
	add_call();
	add_symbol("error_entry", TEXT + 0x40);
	add_symbol("error_entry", FUNCTION);
	add_symbol("__entry_text_start", FUNCTION - 16);
	add_symbol("__entry_text_end", OTHER_FUNCTION);
	EXPECT_CLEAN();
	EXPECT_REFUSED(SITE, "e8 000000f2");
}

static void a_pad_may_be_filled_for_a_caller_that_has_gone(void)
{
	start_6_12();
	track_call_depth(RELATIVE_TEMPLATE);
	EXPECT_EXPLAINED(FUNCTION - 9, FUNCTIONS_PAD, MECH_CALL_DEPTH, BY_FORM);
	EXPECT_REFUSED(FUNCTION - 9, "65 48 c1 3d 00005e00 06");
}

static void an_alternatives_call_is_moved_until_6_15(void)
{
	start_6_12();
	track_call_depth(RELATIVE_TEMPLATE);
	add_alternative("90*5", "e8 ffff81fb", FEATURE_ALWAYS);
	in_memory(FUNCTION - 9, FUNCTIONS_PAD);
	EXPECT_EXPLAINED(SITE, "e8 000000f2", MECH_CALL_DEPTH, BY_STATE);
	add_symbol("smp_text_poke_single", TEXT);
	EXPECT_REFUSED(SITE, "e8 000000f2");
	EXPECT_EXPLAINED(SITE, "e8 000000fb", MECH_ALTERNATIVE, BY_STATE);
}

static void retpolines_count_calls_too(void)
{
	start_6_12();
	track_call_depth(RELATIVE_TEMPLATE);
	add_sites("__retpoline_sites", "__retpoline_sites_end", SITE);
	EXPECT_RETPOLINE(CALL_RAX, "e8 000012fb");
	EXPECT_RETPOLINE(JUMP_RAX, "e9 000014fb");
	EXPECT_REFUSED(SITE, "e9 000012fb");
}

static void call_depth_without_a_template_stops_the_check(void)
{
	start_6_12();
	track_call_depth("");
	EXPECT_NOT_UNDERSTOOD("tracks call depth");
}

static void expect_seal(const char *seal)
{
	start_6_12();
	on_disk(FUNCTION, "f3 0f 1e fa");
	on_disk(OTHER_FUNCTION, "f3 0f 1e fa");
	add_sites("__ibt_endbr_seal", "__ibt_endbr_seal_end", FUNCTION);
	EXPECT_EXPLAINED(FUNCTION, seal, MECH_ENDBR, BY_STATE);
	EXPECT_REFUSED(FUNCTION, "f3 0f 1e fa");
	EXPECT_REFUSED(FUNCTION, "0f 1f 40 00");
	EXPECT_REFUSED(OTHER_FUNCTION, seal);
}

static void endbr_is_sealed_in_6_12(void)
{
	expect_seal("66 0f 1f 00");
}

static void endbr_is_sealed_in_6_18(void)
{
	expect_seal("0f 1f 40 d6");
}

#define PREAMBLE (FUNCTION - 16)

/* FUNCTION's type has the hash 0x12345678, and SITE checks for it. */
static void start_with_cfi(int mode, u32 seed)
{
	start_6_12();
	add_thunks();
	set_feature(FEATURE_RETPOLINE);
	add_variable("cfi_mode", mode);
	add_variable("cfi_seed", seed);
	on_disk(PREAMBLE, "b8 12345678 90*11 f3 0f 1e fa");
	on_disk(SITE, "41 ba edcba988 45 03 53 f1 74 02 0f 0b 2e e8 0000104c");
	add_sites("__cfi_sites", "__cfi_sites_end", PREAMBLE);
	add_sites("__retpoline_sites", "__retpoline_sites_end", SITE + 14);
	add_symbol("fineibt_preamble_start", TEMPLATE);
	on_disk(TEMPLATE, "f3 0f 1e fa 41 81 ea 12345678 74 03 0f 0b 90");
	add_symbol("fineibt_preamble_end", TEMPLATE + 16);
	add_symbol("fineibt_caller_start", TEMPLATE + 16);
	add_symbol("fineibt_caller_end", TEMPLATE + 30);
	on_disk(TEMPLATE + 16, "41 ba 12345678 49 83 eb 10 0f 1f 40 00");
}

static void kcfi_mixes_the_seed_into_both_hashes(void)
{
	start_with_cfi(CFI_KCFI, 0xffff);
	in_memory(PREAMBLE, "b8 1234a987");
	EXPECT_EXPLAINED(SITE, "41 ba edcb5679", MECH_CFI, BY_STATE);
	EXPECT_REFUSED(PREAMBLE, "b8 12345678");
	EXPECT_REFUSED(SITE, "eb 0c edcb5679");
	made.has_state = false;
	EXPECT_EXPLAINED(PREAMBLE, "b8 1234a987", MECH_CFI, BY_FORM);
	EXPECT_REFUSED(SITE, "41 ba edcb567a");
}

static void a_hash_never_looks_like_endbr(void)
{
	start_with_cfi(CFI_KCFI, 0xe82a598b);
	in_memory(SITE, "41 ba 02d0f806");
	EXPECT_EXPLAINED(PREAMBLE, "b8 fd2f07fa", MECH_CFI, BY_STATE);
	EXPECT_REFUSED(PREAMBLE, "b8 fa1e0ff3");
}

static void cfi_off_jumps_over_the_check(void)
{
	start_with_cfi(CFI_OFF, 0xffff);
	in_memory(PREAMBLE, "b8 1234a987");
	EXPECT_EXPLAINED(SITE, "eb 0c edcb5679", MECH_CFI, BY_STATE);
	EXPECT_REFUSED(SITE, "41 ba edcb5679");
}

static void fineibt_moves_the_check_to_the_callee(void)
{
	start_with_cfi(CFI_FINEIBT, 0xffff);
	in_memory(SITE, "41 ba 1234a987 49 83 eb 10 0f 1f 40 00");
	in_memory(FUNCTION, "66 0f 1f 00");
	EXPECT_EXPLAINED(PREAMBLE,
			 "f3 0f 1e fa 41 81 ea 1234a987 74 03 0f 0b 90",
			 MECH_CFI, BY_STATE);
	EXPECT_REFUSED(FUNCTION, "f3 0f 1e fa");
	add_sites("__ibt_endbr_seal", "__ibt_endbr_seal_end", FUNCTION);
	EXPECT_REFUSED(PREAMBLE, "f3 0f 1e fa 41 81 ea 1234a987");
	EXPECT_EXPLAINED(PREAMBLE, "66 0f 1f 00 41 81 ea 00000000", MECH_CFI,
			 BY_STATE);
}

static void an_unknown_template_stops_the_check(void)
{
	start_with_cfi(CFI_FINEIBT, 0);
	add_symbol("fineibt_paranoid_start", TEMPLATE + 32);
	EXPECT_NOT_UNDERSTOOD(".cfi_sites");
}

static void another_cfi_mode_stops_the_check(void)
{
	start_with_cfi(CFI_FINEIBT + 1, 0);
	EXPECT_NOT_UNDERSTOOD("CFI mode");
}

static void paravirt_calls_go_through_pads_in_6_6(void)
{
	start_6_8();
	track_call_depth(ABSOLUTE_TEMPLATE);
	number_in_memory(add_variable("pv_ops", 0) + 8, FUNCTION, 8);
	on_disk(SITE, "ff 15 00006002");
	add_paravirt_site();
	in_memory(FUNCTION - 10, ABSOLUTE_TEMPLATE);
	EXPECT_EXPLAINED(SITE, "e8 000000f1 90", MECH_CALL_DEPTH, BY_STATE);
	EXPECT_REFUSED(SITE, "e8 000000fb 90");
}

static void an_alternatives_call_is_not_moved_in_6_6(void)
{
	start_6_8();
	track_call_depth(ABSOLUTE_TEMPLATE);
	number_in_memory(add_variable("pv_ops", 0) + 8, OTHER_FUNCTION, 8);
	on_disk(SITE, "ff 15 00006002");
	in_memory(SITE, "e8 000001fb 90");
	add_paravirt_site();
	begin_table("__alt_instructions");
	put_alternative(UPPER_SITE, INIT, FEATURE_ALWAYS,
			on_disk(UPPER_SITE, "90*5"),
			on_disk(INIT, "e8 ffff81fb"));
	end_table("__alt_instructions_end");
	EXPECT_EXPLAINED(UPPER_SITE, "e8 000000db", MECH_ALTERNATIVE, BY_STATE);
	EXPECT_REFUSED(UPPER_SITE, "e8 000000d1");
}

int main(void)
{
	static const struct test_case cases[] = {
		TEST_CASE(retpolines_stay_while_they_are_on),
		TEST_CASE(retpolines_become_plain_branches),
		TEST_CASE(newer_kernels_pad_with_prefixes),
		TEST_CASE(lfence_comes_first_where_it_fits),
		TEST_CASE(its_moves_the_lower_half_of_a_cache_line_to_thunks),
		TEST_CASE(an_its_thunk_on_the_heap_is_read),
		TEST_CASE(returns_become_plain),
		TEST_CASE(returns_go_to_the_chosen_thunk),
		TEST_CASE(its_needs_its_return_thunk_in_the_lower_half_only),
		TEST_CASE(a_call_goes_through_its_callees_padding),
		TEST_CASE(an_absolute_template_is_copied_as_it_is),
		TEST_CASE(
			entry_code_gets_no_pad_though_a_duplicate_comes_first),
		TEST_CASE(a_pad_may_be_filled_for_a_caller_that_has_gone),
		TEST_CASE(an_alternatives_call_is_moved_until_6_15),
		TEST_CASE(retpolines_count_calls_too),
		TEST_CASE(call_depth_without_a_template_stops_the_check),
		TEST_CASE(endbr_is_sealed_in_6_12),
		TEST_CASE(endbr_is_sealed_in_6_18),
		TEST_CASE(kcfi_mixes_the_seed_into_both_hashes),
		TEST_CASE(a_hash_never_looks_like_endbr),
		TEST_CASE(cfi_off_jumps_over_the_check),
		TEST_CASE(fineibt_moves_the_check_to_the_callee),
		TEST_CASE(an_unknown_template_stops_the_check),
		TEST_CASE(another_cfi_mode_stops_the_check),
		TEST_CASE(paravirt_calls_go_through_pads_in_6_6),
		TEST_CASE(an_alternatives_call_is_not_moved_in_6_6),
	};

	return RUN_CASES(cases);
}
