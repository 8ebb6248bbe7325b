// SPDX-License-Identifier: GPL-2.0-only
/* Sites on x86-64 that follow a variable: jump labels, static calls, constants and locks. */
#include "made_x86.h"

#define TRAMPOLINE (TEXT + 0x1000)

static u64 add_jump_label(const char *original, bool jumps_while_off)
{
	u64 key = add_variable("key", 0);

	on_disk(SITE, original);
	begin_table("__start___jump_table");
	put_distance(SITE, 4);
	put_distance(SITE + 0x40, 4);
	put_distance(key | jumps_while_off, 8);
	end_table("__stop___jump_table");
	return key;
}

static void a_short_jump_label_follows_its_key(void)
{
	u64 key;

	start_6_12();
	key = add_jump_label("66 90", false);
	EXPECT_CLEAN();
	EXPECT_REFUSED(SITE, "eb 3e");
	in_memory(key, "00000002");
	EXPECT_EXPLAINED(SITE, "eb 3e", MECH_JUMP_LABEL, BY_STATE);
	EXPECT_DETAIL(SITE, "key is on");
	EXPECT_REFUSED(SITE, "66 90");
}

static void a_long_jump_label_can_be_inverted(void)
{
	u64 key;

	start_6_1();
	key = add_jump_label("0f 1f 44 00 00", true);
	EXPECT_EXPLAINED(SITE, "e9 0000003b", MECH_JUMP_LABEL, BY_STATE);
	EXPECT_DETAIL(SITE, "key is off");
	in_memory(key, "00000001");
	EXPECT_REFUSED(SITE, "e9 0000003b");
}

static void a_changing_or_unknown_key_allows_both_and_no_more(void)
{
	start_6_12();
	in_memory(add_jump_label("66 90", false), "ffffffff");
	EXPECT_CLEAN();
	EXPECT_EXPLAINED(SITE, "eb 3e", MECH_JUMP_LABEL, BY_STATE);
	made.has_state = false;
	EXPECT_EXPLAINED(SITE, "eb 3e", MECH_JUMP_LABEL, BY_FORM);
	EXPECT_REFUSED(SITE, "eb 3f");
}

static void types_say_where_a_keys_count_is(void)
{
	start_6_12();
	add_structure("static_key", 16, "entries 0 8, enabled 8 4");
	in_memory(add_jump_label("66 90", false) + 8, "00000001");
	EXPECT_EXPLAINED(SITE, "eb 3e", MECH_JUMP_LABEL, BY_STATE);
}

static void a_jump_label_of_another_form_stops_the_check(void)
{
	start_6_12();
	add_jump_label("90 90", false);
	EXPECT_NOT_UNDERSTOOD("__jump_table");
}

/* On disk the trampoline jumps to FUNCTION; in memory the key says OTHER_FUNCTION. */
static u64 add_trampoline(void)
{
	add_symbol("__SCT__pick", TRAMPOLINE);
	on_disk(TRAMPOLINE, "e9 fffff1fb 0f b9 cc");
	in_memory(TRAMPOLINE, "e9 fffff2fb");
	return add_variable("__SCK__pick", OTHER_FUNCTION);
}

static u64 add_static_call(const char *original, bool tail)
{
	u64 key = add_trampoline();

	on_disk(SITE, original);
	add_sites("__start_static_call_sites", "__stop_static_call_sites", SITE,
		  key | tail);
	return key;
}

static void a_static_call_follows_its_key(void)
{
	u64 key;

	start_6_12();
	key = add_static_call("e8 00000efb", false);
	EXPECT_EXPLAINED(SITE, "e8 000001fb", MECH_STATIC_CALL, BY_STATE);
	EXPECT_DETAIL(SITE, "pick calls other_function");
	EXPECT_REFUSED(SITE, "e8 000000fb");
	EXPECT_REFUSED(TRAMPOLINE, "e9 fffff1fb");

	number_in_memory(key, 0, 8);
	in_memory(TRAMPOLINE, "c3 cc*4");
	EXPECT_EXPLAINED(SITE, "0f 1f 44 00 00", MECH_STATIC_CALL, BY_STATE);

	add_symbol("__static_call_return0", TEXT + 0x400);
	number_in_memory(key, TEXT + 0x400, 8);
	in_memory(TRAMPOLINE, "e9 fffff3fb");
	EXPECT_EXPLAINED(SITE, "2e 2e 2e 31 c0", MECH_STATIC_CALL, BY_STATE);
	EXPECT_REFUSED(SITE, "e8 000002fb");
	EXPECT_REFUSED(SITE, "66 66 48 31 c0");
	add_symbol("xor5rax", RODATA + 0x100);
	on_disk(RODATA + 0x100, "66 66 48 31 c0");
	EXPECT_EXPLAINED(SITE, "66 66 48 31 c0", MECH_STATIC_CALL, BY_STATE);
	EXPECT_REFUSED(SITE, "2e 2e 2e 31 c0");
}

static void a_warning_becomes_a_trap_in_kernels_that_have_one(void)
{
	start_6_12();
	add_static_call("e8 00000efb", false);
	add_symbol("__WARN_trap", OTHER_FUNCTION);
	EXPECT_REFUSED(SITE, "67 48 0f b9 3a");
	add_symbol("warninsn", RODATA + 0x100);
	EXPECT_EXPLAINED(SITE, "67 48 0f b9 3a", MECH_STATIC_CALL, BY_STATE);
}

static void an_empty_tail_call_is_a_return(void)
{
	u64 key;

	start_6_12();
	key = add_static_call("e9 00000efb", true);
	EXPECT_EXPLAINED(SITE, "e9 000001fb", MECH_STATIC_CALL, BY_STATE);
	EXPECT_REFUSED(SITE, "c3 cc*4");
	number_in_memory(key, 0, 8);
	in_memory(TRAMPOLINE, "c3 cc*4");
	EXPECT_EXPLAINED(SITE, "c3 cc*4", MECH_STATIC_CALL, BY_STATE);
	EXPECT_REFUSED(SITE, "0f 1f 44 00 00");

	set_feature(FEATURE_RETHUNK);
	add_variable("x86_return_thunk", TEXT + 0x500);
	EXPECT_EXPLAINED(SITE, "e9 000003fb", MECH_STATIC_CALL, BY_STATE);
}

static void a_conditional_tail_call_keeps_its_condition(void)
{
	u64 key;

	start_6_12();
	key = add_static_call("0f 85 00000efa", true);
	add_symbol("__static_call_return", TEXT + 0x500);
	EXPECT_EXPLAINED(SITE, "0f 85 000001fa", MECH_STATIC_CALL, BY_STATE);
	EXPECT_REFUSED(SITE, "0f 84 000001fa");
	number_in_memory(key, 0, 8);
	in_memory(TRAMPOLINE, "c3 cc*4");
	EXPECT_EXPLAINED(SITE, "0f 85 000003fa", MECH_STATIC_CALL, BY_STATE);
}

static void without_state_a_site_must_agree_with_its_trampoline(void)
{
	start_6_12();
	made.has_state = false;
	add_static_call("e8 00000efb", false);
	EXPECT_EXPLAINED(SITE, "e8 000001fb", MECH_STATIC_CALL, BY_FORM);
	EXPECT_REFUSED(SITE, "e8 000000fb");
	EXPECT_REFUSED(TRAMPOLINE, "e9 fffff2fc");
}

static void a_trampoline_is_not_paired_with_its_keys_duplicate(void)
{
	start_6_12();
	add_variable("__SCK__pick", FUNCTION);
	add_static_call("e8 00000efb", false);
	EXPECT_EXPLAINED(SITE, "e8 000001fb", MECH_STATIC_CALL, BY_STATE);
	EXPECT_REFUSED(TRAMPOLINE, "e9 fffff1fb");
}

static void a_module_names_the_trampoline_of_a_hidden_key(void)
{
	start_6_12();
	add_variable("__SCK__pick", FUNCTION);
	add_sites("__start_static_call_tramp_key",
		  "__stop_static_call_tramp_key", TRAMPOLINE, add_trampoline());
	on_disk(MODULE_TEXT + 0x10, "e8 c1000feb");
	begin_section();
	put_distance(MODULE_TEXT + 0x10, 4);
	put_distance(TRAMPOLINE, 4);
	end_section(".static_call_sites");
	EXPECT_EXPLAINED(MODULE_TEXT + 0x10, "e8 c10002eb", MECH_STATIC_CALL,
			 BY_STATE);
	EXPECT_REFUSED(MODULE_TEXT + 0x10, "e8 c10001eb");
}

static void constants_take_their_variables_values(void)
{
	start_6_12();
	on_disk(SITE, "48 b8 0123456789abcdef c1 e8 0c 25 12345678");
	add_variable("table", 0xffffc90000001000);
	add_variable("bits", 14);
	add_variable("low", 0x3ff);
	add_sites("__start_runtime_ptr_table", "__stop_runtime_ptr_table",
		  SITE + 2);
	add_sites("__start_runtime_shift_bits", "__stop_runtime_shift_bits",
		  SITE + 12);
	add_sites("__start_runtime_mask_low", "__stop_runtime_mask_low",
		  SITE + 14);
	EXPECT_EXPLAINED(SITE, "48 b8 ffffc90000001000 c1 e8 0e 25 000003ff",
			 MECH_RUNTIME_CONST, BY_STATE);
	EXPECT_REFUSED(SITE + 12, "0c");
}

static void a_constant_is_found_among_duplicates(void)
{
	start_6_12();
	on_disk(SITE, "0c");
	add_variable("bits", 3);
	add_variable("bits", 14);
	add_sites("__start_runtime_shift_bits", "__stop_runtime_shift_bits",
		  SITE);
	EXPECT_EXPLAINED(SITE, "0e", MECH_RUNTIME_CONST, BY_STATE);
	EXPECT_REFUSED(SITE, "0d");
}

static void without_state_a_constants_sites_must_agree(void)
{
	start_6_12();
	made.has_state = false;
	on_disk(SITE, "0c 0c 0c");
	add_sites("__start_runtime_shift_bits", "__stop_runtime_shift_bits",
		  SITE, SITE + 1, SITE + 2);
	EXPECT_EXPLAINED(SITE, "0e 0e 0e", MECH_RUNTIME_CONST, BY_FORM);
	EXPECT_REFUSED(SITE, "0d");
}

static void a_tie_explains_neither_site_of_a_constant(void)
{
	start_6_12();
	on_disk(SITE, "0c 0c");
	add_sites("__start_runtime_shift_bits", "__stop_runtime_shift_bits",
		  SITE, SITE + 1);
	EXPECT_EXPLAINED(SITE, "0e 0e", MECH_RUNTIME_CONST, BY_FORM);
	EXPECT_REFUSED(SITE, "0d");
	EXPECT_REFUSED(SITE, "0f");
}

static void another_kind_of_constant_stops_the_check(void)
{
	start_6_12();
	add_sites("__start_runtime_float_pi", "__stop_runtime_float_pi", SITE);
	EXPECT_NOT_UNDERSTOOD("runtime_float_pi");
}

static void locks_are_dropped_on_one_cpu(void)
{
	u64 one_cpu;

	start_6_12();
	one_cpu = add_variable("uniproc_patched", 0);
	on_disk(SITE, "f0 f0 f0");
	add_sites("__smp_locks", "__smp_locks_end", SITE, SITE + 1, SITE + 2);
	EXPECT_REFUSED(SITE, "3e 3e 3e");
	in_memory(one_cpu, "01");
	EXPECT_EXPLAINED(SITE, "3e 3e 3e", MECH_SMP_LOCK, BY_STATE);
	EXPECT_REFUSED(SITE, "f0");
}

static void a_variable_with_a_duplicate_is_not_believed(void)
{
	start_6_12();
	add_variable("uniproc_patched", 0);
	add_variable("uniproc_patched", 1);
	on_disk(SITE, "f0 f0 f0");
	add_sites("__smp_locks", "__smp_locks_end", SITE, SITE + 1, SITE + 2);
	EXPECT_EXPLAINED(SITE, "3e 3e 3e", MECH_SMP_LOCK, BY_FORM);
	EXPECT_REFUSED(SITE, "f0");
}

static void a_module_in_one_block_keeps_the_locks_outside_its_text(void)
{
	start_6_1();
	add_variable("uniproc_patched", 1);
	on_disk(MODULE_TEXT, "f0 f0");
	add_section(".text", MODULE_TEXT, 1);
	begin_section();
	put_distance(MODULE_TEXT, 4);
	put_distance(MODULE_TEXT + 1, 4);
	end_section(".smp_locks");
	EXPECT_EXPLAINED(MODULE_TEXT, "3e 3e", MECH_SMP_LOCK, BY_STATE);
	made.module.info.groups[VP_TEXT].size = MODULE_RODATA - MODULE_TEXT;
	EXPECT_REFUSED(MODULE_TEXT, "3e 3e");
	EXPECT_EXPLAINED(MODULE_TEXT, "3e f0", MECH_SMP_LOCK, BY_STATE);
}

static void a_table_that_must_exist_is_missed(void)
{
	static const char *const evidence[][2] = {
		{ "apply_alternatives", ".altinstructions" },
		{ "apply_paravirt", ".parainstructions" },
		{ "fineibt_preamble_start", ".cfi_sites" },
		{ "__x86_indirect_thunk_array", ".retpoline_sites" },
		{ "__static_call_fixup", ".return_sites" },
		{ "ibt_save", ".ibt_endbr_seal" },
		{ "alternatives_enable_smp", ".smp_locks" },
		{ "jump_label_text_reserved", "__jump_table" },
		{ "static_call_text_reserved", ".static_call_sites" },
	};

	start_6_12();
	EXPECT_CLEAN();
	for (size_t i = 0; i < ARRAY_SIZE(evidence); i++) {
		add_symbol(evidence[i][0], TEXT);
		EXPECT_NOT_UNDERSTOOD(evidence[i][1]);
		made.symbols.count--;
	}
}

static void a_table_with_half_an_entry_stops_the_check(void)
{
	start_6_12();
	add_sites("__start_static_call_sites", "__stop_static_call_sites",
		  SITE);
	EXPECT_NOT_UNDERSTOOD(".static_call_sites has a layout");
}

static void thinlto_renames_static_symbols(void)
{
	start_kernel(&x86_arch);
	add_symbol("x86nops.llvm.123", RODATA);
	on_disk(RODATA + 36, "2e 0f 1f 84 00*5");
	condition_size = 4;
	add_alternative("90*9", "", FEATURE_ALWAYS);
	EXPECT_EXPLAINED(SITE, "2e 0f 1f 84 00*5", MECH_ALTERNATIVE, BY_STATE);

	on_disk(FUNCTION, "0c");
	add_variable("bits_of_another.llvm.4", 13);
	add_variable("bits.llvm.5", 14);
	add_sites("__start_runtime_shift_bits", "__stop_runtime_shift_bits",
		  FUNCTION);
	EXPECT_EXPLAINED(FUNCTION, "0e", MECH_RUNTIME_CONST, BY_STATE);
	EXPECT_REFUSED(FUNCTION, "0d");
}

int main(void)
{
	static const struct test_case cases[] = {
		TEST_CASE(a_short_jump_label_follows_its_key),
		TEST_CASE(a_long_jump_label_can_be_inverted),
		TEST_CASE(a_changing_or_unknown_key_allows_both_and_no_more),
		TEST_CASE(types_say_where_a_keys_count_is),
		TEST_CASE(a_jump_label_of_another_form_stops_the_check),
		TEST_CASE(a_static_call_follows_its_key),
		TEST_CASE(a_warning_becomes_a_trap_in_kernels_that_have_one),
		TEST_CASE(an_empty_tail_call_is_a_return),
		TEST_CASE(a_conditional_tail_call_keeps_its_condition),
		TEST_CASE(without_state_a_site_must_agree_with_its_trampoline),
		TEST_CASE(a_trampoline_is_not_paired_with_its_keys_duplicate),
		TEST_CASE(a_module_names_the_trampoline_of_a_hidden_key),
		TEST_CASE(constants_take_their_variables_values),
		TEST_CASE(a_constant_is_found_among_duplicates),
		TEST_CASE(without_state_a_constants_sites_must_agree),
		TEST_CASE(a_tie_explains_neither_site_of_a_constant),
		TEST_CASE(another_kind_of_constant_stops_the_check),
		TEST_CASE(locks_are_dropped_on_one_cpu),
		TEST_CASE(a_variable_with_a_duplicate_is_not_believed),
		TEST_CASE(
			a_module_in_one_block_keeps_the_locks_outside_its_text),
		TEST_CASE(a_table_that_must_exist_is_missed),
		TEST_CASE(a_table_with_half_an_entry_stops_the_check),
		TEST_CASE(thinlto_renames_static_symbols),
	};

	return RUN_CASES(cases);
}
