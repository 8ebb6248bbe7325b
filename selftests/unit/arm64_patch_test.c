// SPDX-License-Identifier: GPL-2.0-only
/* Alternatives, their callbacks, jump labels and constants on arm64. */
#include "made_arm64.h"
#include "replay/replay.h"

#define SET_PAN "d500419f"

static void expect_replaced_with_the_capability(void)
{
	add_alternative(NOP, SET_PAN, OTHER_CAPABILITY);
	EXPECT_CLEAN();
	EXPECT_REFUSED(SITE, SET_PAN);
	set_capability(SYSTEM_BITS, OTHER_CAPABILITY);
	EXPECT_EXPLAINED(SITE, SET_PAN, MECH_ALTERNATIVE, BY_STATE);
	EXPECT_DETAIL(SITE, "capability 70");
	EXPECT_REFUSED(SITE, NOP);
}

static void a_capability_picks_the_code_in_6_1(void)
{
	start_6_1();
	add_structure(
		"alt_instr", 12,
		"orig_offset 0 4, alt_offset 4 4, cpufeature 8 2, orig_len 10 1, alt_len 11 1");
	expect_replaced_with_the_capability();
}

static void a_capability_picks_the_code_in_6_12(void)
{
	start_6_12();
	add_structure(
		"alt_instr", 12,
		"orig_offset 0 4, alt_offset 4 4, cpucap 8 2, orig_len 10 1, alt_len 11 1");
	expect_replaced_with_the_capability();
}

/* BL and CBZ to FUNCTION, ADRP of DATA, B to the first of these, and TBZ to FUNCTION. */
static void only_what_leaves_the_replacement_is_aimed_again(void)
{
	start_6_12();
	add_alternative(NOP "*5",
			"97fff480 b4fe8fe0 f0000001 17fffffd 36068f80", ALWAYS);
	EXPECT_EXPLAINED(SITE, "94000040 b40007e0 d0000021 17fffffd 36000780",
			 MECH_ALTERNATIVE, BY_STATE);
	EXPECT_REFUSED(SITE, "97fff480");
}

static void the_first_cpus_capabilities_are_applied_first(void)
{
	start_6_12();
	on_disk(SITE, NOP);
	on_disk(REPLACEMENT, SET_PAN " d500409f");
	begin_table("__alt_instructions");
	put_alternative(SITE, REPLACEMENT, ONE_CAPABILITY, 4);
	put_alternative(SITE, REPLACEMENT + 4, OTHER_CAPABILITY, 4);
	end_table("__alt_instructions_end");
	set_capability(SYSTEM_BITS, ONE_CAPABILITY);
	set_capability(SYSTEM_BITS, OTHER_CAPABILITY);
	EXPECT_REFUSED(SITE, SET_PAN);
	set_capability(BOOT_BITS, OTHER_CAPABILITY);
	EXPECT_EXPLAINED(SITE, SET_PAN, MECH_ALTERNATIVE, BY_STATE);
	in_memory(SYSTEM_BITS, "00");
	EXPECT_EXPLAINED(SITE, "d500409f", MECH_ALTERNATIVE, BY_STATE);
}

static void without_state_a_lone_site_is_outvoted(void)
{
	start_6_12();
	made.has_state = false;
	on_disk(SITE, NOP "*3");
	on_disk(REPLACEMENT, SET_PAN);
	begin_table("__alt_instructions");
	for (u64 at = 0; at < 12; at += 4)
		put_alternative(SITE + at, REPLACEMENT, ONE_CAPABILITY, 4);
	end_table("__alt_instructions_end");
	EXPECT_REFUSED(SITE, SET_PAN);
	EXPECT_EXPLAINED(SITE, SET_PAN "*3", MECH_ALTERNATIVE, BY_FORM);
	EXPECT_REFUSED(SITE + 4, NOP);
}

static void expect_named(u32 number_at)
{
	name_erratum("Some erratum", number_at);
	add_alternative(NOP, SET_PAN, ONE_CAPABILITY);
	set_capability(SYSTEM_BITS, ONE_CAPABILITY);
	EXPECT_EXPLAINED(SITE, SET_PAN, MECH_ALTERNATIVE, BY_STATE);
	EXPECT_DETAIL(SITE, "Some erratum");
}

static void a_capability_is_named_by_the_shape_of_its_entry(void)
{
	start_6_12();
	expect_named(8);
}

static void a_capability_is_named_by_the_type_of_its_entry(void)
{
	start_6_12();
	add_structure("arm64_cpu_capabilities", 32,
		      "desc 0 8, matches 8 8, capability 16 2");
	expect_named(16);
}

static void a_replacement_of_another_length_stops_the_check(void)
{
	start_6_12();
	add_alternative(NOP, SET_PAN, ALWAYS);
	on_disk(made.next_entry - 1, "08");
	EXPECT_NOT_UNDERSTOOD(".altinstructions");
}

static void a_missing_table_stops_the_check(void)
{
	start_6_12();
	add_symbol("apply_alternatives_all", FUNCTION);
	EXPECT_NOT_UNDERSTOOD("cannot find its table .altinstructions");
}

#define VDSO (RODATA + 0x1000)

/* An ELF file whose code is at 0x200, its replacement at 0x204, and its table at 0x300. */
static void add_vdso(void)
{
	const struct {
		Elf64_Ehdr header;
		Elf64_Shdr sections[3];
		char names[32];
	} file = {
		{ .e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64,
			       ELFDATA2LSB, EV_CURRENT },
		  .e_version = EV_CURRENT,
		  .e_shoff = 64,
		  .e_shentsize = 64,
		  .e_shnum = 3,
		  .e_shstrndx = 1 },
		{ {},
		  { .sh_type = SHT_STRTAB, .sh_offset = 256, .sh_size = 32 },
		  { .sh_name = 1,
		    .sh_type = SHT_PROGBITS,
		    .sh_offset = 0x300,
		    .sh_size = 12 } },
		"\0.altinstructions",
	};

	bytes_on_disk(VDSO, &file, sizeof(file));
	on_disk(VDSO + 0x200, NOP " " SET_PAN);
	on_disk(VDSO + 0x300, "ffffff00 ffffff00 0005 04 04");
	add_symbol("vdso_start", VDSO);
	add_symbol("vdso_end", VDSO + 0x400);
}

static void the_vdso_in_rodata_has_its_own_table(void)
{
	start_6_12();
	add_vdso();
	EXPECT_REFUSED(VDSO + 0x200, SET_PAN);
	set_capability(SYSTEM_BITS, ONE_CAPABILITY);
	EXPECT_EXPLAINED(VDSO + 0x200, SET_PAN, MECH_ALTERNATIVE, BY_STATE);
	on_disk(VDSO, "00");
	EXPECT_NOT_UNDERSTOOD("vDSO");
}

/* Returns the word that a process's vDSO should hold, if it holds @live. */
static u32 replay_in_a_process(const char *live)
{
	struct object *vdso = object_new("[vdso]");
	u32 expected;

	in_memory(VDSO + 0x200, live);
	object_add_span(vdso, 0x7000,
			blob_copy(made_bytes(VDSO, 1, false), 0x400));
	object_add_area(vdso, 0x7000,
			blob_copy(made_bytes(VDSO, 1, true), 0x400), true);
	object_add_section(vdso, ".altinstructions", 0x7300, 12);
	EXPECT(!replay_mapped_vdso(
		&(struct kernel_file){ .machine = EM_AARCH64 }, "made",
		&made.verdict, vdso));
	expected = get32(object_bytes(vdso, 0x7200, 4));
	object_free(vdso);
	return expected;
}

static void a_processs_vdso_holds_the_original_or_the_replacement(void)
{
	add_vdso();
	EXPECT_EQ(0xd503201f, replay_in_a_process(NOP));
	EXPECT_EQ(0xd500419f, replay_in_a_process(SET_PAN));
	EXPECT_EQ(0xd503201f, replay_in_a_process("d500409f"));
}

static void start_with_callback(const char *name, const char *original)
{
	start_6_12();
	add_symbol(name, REPLACEMENT);
	add_alternative(original, "", ALWAYS | CALLBACK);
}

static void a_callback_writes_nops(void)
{
	start_with_callback("alt_cb_patch_nops", "14000010 14000010");
	EXPECT_EXPLAINED(SITE, NOP "*2", MECH_ALTERNATIVE, BY_STATE);
	EXPECT_REFUSED(SITE, "14000010");
}

/* Only with the bit @mask of system_bhb_mitigations is @original replaced. */
static void expect_bhb(const char *name, u64 mask, const char *original,
		       const char *patched)
{
	u64 mitigations;

	start_with_callback(name, original);
	mitigations = add_variable("system_bhb_mitigations", ~mask);
	EXPECT_CLEAN();
	EXPECT_REFUSED(SITE, patched);
	number_in_memory(mitigations, mask, 8);
	EXPECT_EXPLAINED(SITE, patched, MECH_ALTERNATIVE, BY_STATE);
}

static void the_bhb_loop_is_no_longer_skipped(void)
{
	expect_bhb("spectre_bhb_patch_loop_mitigation_enable", 1, "14000006",
		   NOP);
}

static void the_bhb_firmware_call_is_no_longer_skipped(void)
{
	expect_bhb("spectre_bhb_patch_fw_mitigation_enabled", 2, "14000006",
		   NOP);
}

static void the_bhb_firmware_call_asks_for_workaround_3(void)
{
	expect_bhb("spectre_bhb_patch_wa3", 2, "320183e0", "32013be0");
}

static void clearbhb_goes_where_it_is_not_needed(void)
{
	expect_bhb("spectre_bhb_patch_clearbhb", ~8ULL, "d50322df d5033fdf",
		   NOP "*2");
}

static void the_bhb_loop_gets_its_count(void)
{
	start_with_callback("spectre_bhb_patch_loop_iter", "d2800412");
	add_variable("max_bhb_k", 8);
	EXPECT_EXPLAINED(SITE, "d2800112", MECH_ALTERNATIVE, BY_STATE);
	EXPECT_REFUSED(SITE, "d2800312");
	made.has_state = false;
	EXPECT_EXPLAINED(SITE, "d2800312", MECH_ALTERNATIVE, BY_FORM);
	EXPECT_REFUSED(SITE, "d2800311");
}

static void expect_nop_by_form(const char *name)
{
	start_with_callback(name, "14000006");
	EXPECT_CLEAN();
	EXPECT_EXPLAINED(SITE, NOP, MECH_ALTERNATIVE, BY_FORM);
	EXPECT_REFUSED(SITE, "14000007");
}

static void spectre_v4_may_drop_its_branch(void)
{
	expect_nop_by_form("spectre_v4_patch_fw_mitigation_enable");
}

static void kasan_may_drop_its_branch(void)
{
	expect_nop_by_form("kasan_hw_tags_enable");
}

static void firmware_is_called_through_its_conduit(void)
{
	u64 version;

	start_with_callback("smccc_patch_fw_mitigation_conduit", NOP);
	add_variable("smccc_conduit", 2);
	version = add_variable("smccc_version", 0x10000);
	EXPECT_REFUSED(SITE, "d4000002");
	in_memory(version, "00010001");
	EXPECT_EXPLAINED(SITE, "d4000002", MECH_ALTERNATIVE, BY_STATE);
	EXPECT_REFUSED(SITE, "d4000003");
}

#define MOVE_ZERO_TO_X3 "d2800003 f2a00003 f2c00003 f2e00003"

static void kvm_gets_the_images_offset(void)
{
	start_with_callback("kvm_get_kimage_voffset", MOVE_ZERO_TO_X3);
	add_variable("kimage_voffset", 0xffff7fff40200000);
	EXPECT_EXPLAINED(SITE, "d2800003 f2a80403 f2cfffe3 f2ffffe3",
			 MECH_ALTERNATIVE, BY_STATE);
	EXPECT_REFUSED(SITE, MOVE_ZERO_TO_X3);
}

static void kvm_gets_the_cache_type(void)
{
	start_with_callback("kvm_compute_final_ctr_el0", MOVE_ZERO_TO_X3);
	EXPECT_EXPLAINED(SITE, "d2980083 f2b08883", MECH_ALTERNATIVE, BY_FORM);
	EXPECT_REFUSED(SITE, "d2980084");
}

static void kvm_masks_and_tags_an_address(void)
{
	u64 tag;

	start_with_callback("kvm_update_va_mask",
			    "92400000 93c00400 91000000 91400000 93c0fc00");
	add_variable("tag_lsb", 40);
	tag = add_variable("tag_val", 0);
	EXPECT_EXPLAINED(SITE, "92409c00 " NOP "*4", MECH_ALTERNATIVE,
			 BY_STATE);
	in_memory(tag, "5a");
	EXPECT_REFUSED(SITE, "92409c00 " NOP "*4");
	EXPECT_EXPLAINED(SITE, "92409c00 93c0a000 91016800 91000000 93c06000",
			 MECH_ALTERNATIVE, BY_STATE);
}

/* SITE is in the vector at 0x100, so it must branch into that one. */
static void kvm_branches_to_the_same_vector(void)
{
	start_with_callback("kvm_patch_vector_branch", NOP "*4");
	EXPECT_CLEAN();
	EXPECT_EXPLAINED(SITE, "d2812100 f2b9bde0 f2c01560 d61f0000",
			 MECH_ALTERNATIVE, BY_FORM);
	EXPECT_REFUSED(SITE, "d2813100");
}

static void kvm_saves_two_registers_first_in_5_10(void)
{
	start_with_callback("kvm_patch_vector_branch", NOP "*5");
	EXPECT_CLEAN();
	EXPECT_EXPLAINED(SITE, "a9bf07e0 d2812100 f2b9bde0 f2c01560 d61f0000",
			 MECH_ALTERNATIVE, BY_FORM);
	EXPECT_REFUSED(SITE, "a9bf0be0");
}

static void a_callback_that_is_not_known_is_named(void)
{
	start_with_callback("patch_something_new", NOP);
	EXPECT_NOT_UNDERSTOOD("patch_something_new()");
}

static void a_jump_label_follows_its_key(void)
{
	u64 key;

	start_6_12();
	key = add_variable("key", 0);
	on_disk(SITE, NOP);
	begin_table("__start___jump_table");
	put_distance(SITE, 4);
	put_distance(SITE - 0x40, 4);
	put_distance(key, 8);
	end_table("__stop___jump_table");
	EXPECT_REFUSED(SITE, "17fffff0");
	in_memory(key, "01");
	EXPECT_EXPLAINED(SITE, "17fffff0", MECH_JUMP_LABEL, BY_STATE);
	EXPECT_REFUSED(SITE, NOP);
}

static void constants_take_their_variables_values(void)
{
	start_6_12();
	on_disk(SITE, "d299bde0 f2b13560 f2c8ace0 f2e02460 530c7c20");
	add_variable("table", 0xffff000012345000);
	add_variable("bits", 14);
	add_sites("__start_runtime_ptr_table", "__stop_runtime_ptr_table",
		  SITE);
	add_sites("__start_runtime_shift_bits", "__stop_runtime_shift_bits",
		  SITE + 16);
	EXPECT_EXPLAINED(SITE, "d28a0000 f2a24680 f2c00000 f2ffffe0 530e7c20",
			 MECH_RUNTIME_CONST, BY_STATE);
	EXPECT_REFUSED(SITE + 16, "530c7c20");
}

static void a_shadow_stack_replaces_all_signing_or_none(void)
{
	u64 key;

	start_6_12();
	key = add_variable("dynamic_scs_enabled", 0);
	on_disk(SITE, "d503233f d50323bf d503233f");
	EXPECT_CLEAN();
	EXPECT_REFUSED(SITE, "f800865e f85f8e5e f800865e");
	in_memory(key, "01");
	EXPECT_EXPLAINED(SITE, "f800865e f85f8e5e f800865e", MECH_CFI,
			 BY_STATE);
	made.has_state = false;
	EXPECT_EXPLAINED(SITE, "f800865e f85f8e5e f800865e", MECH_CFI, BY_FORM);
	EXPECT_REFUSED(SITE + 4, "d50323bf");
}

static void no_capability_means_always_in_5_10(void)
{
	start_5_10();
	add_alternative(NOP, "d5033fdf", 0);
	EXPECT_REFUSED(SITE, "d5033fdf");
	set_capability(SYSTEM_BITS, 0);
	EXPECT_EXPLAINED(SITE, "d5033fdf", MECH_ALTERNATIVE, BY_STATE);
}

static void a_callback_has_no_flag_in_5_10(void)
{
	start_5_10();
	add_symbol("spectre_bhb_patch_loop_iter", REPLACEMENT);
	add_variable("max_bhb_k", 24);
	begin_table("__alt_instructions");
	put_distance(SITE, 4);
	put_distance(REPLACEMENT, 4);
	put_field(OTHER_CAPABILITY, 2);
	put_field(on_disk(SITE, "d280041e"), 2);
	end_table("__alt_instructions_end");
	EXPECT_EXPLAINED(SITE, "d280031e", MECH_ALTERNATIVE, BY_STATE);
	EXPECT_REFUSED(SITE, "d280041e");
}

static void the_graph_tracer_takes_a_nop_in_5_10(void)
{
	u64 active;

	start_5_10();
	active = add_variable("ftrace_graph_active", 0);
	add_variable("ftrace_enabled", 1);
	add_symbol("ftrace_graph_call", SITE);
	add_symbol("ftrace_graph_caller", SITE + 0x40);
	on_disk(SITE, NOP);
	EXPECT_REFUSED(SITE, "14000010");
	in_memory(active, "01");
	EXPECT_EXPLAINED(SITE, "14000010", MECH_FTRACE, BY_STATE);
	EXPECT_REFUSED(SITE, "14000011");
}

static void kvm_gets_the_interrupt_controllers_traps_in_6_19(void)
{
	start_with_callback("kvm_compute_ich_hcr_trap_bits", "d2800003");
	EXPECT_CLEAN();
	EXPECT_EXPLAINED(SITE, "d2830003", MECH_ALTERNATIVE, BY_FORM);
	EXPECT_REFUSED(SITE, "d2830004");
	EXPECT_REFUSED(SITE, "d2a30003");
}

static void kvm_gets_the_interrupt_controllers_type_in_7_3(void)
{
	start_with_callback("kvm_patch_ich_vtr_el2", "d2800003 f2a00003");
	EXPECT_CLEAN();
	EXPECT_EXPLAINED(SITE, "d2800063 f2b21703", MECH_ALTERNATIVE, BY_FORM);
	EXPECT_REFUSED(SITE + 4, "f2d21703");
}

static void a_mask_becomes_the_width_of_a_field_in_7_3(void)
{
	start_6_12();
	on_disk(SITE, "53007c20");
	add_variable("low", 0x3ff);
	add_sites("__start_runtime_mask_low", "__stop_runtime_mask_low", SITE);
	EXPECT_EXPLAINED(SITE, "53002420", MECH_RUNTIME_CONST, BY_STATE);
	EXPECT_REFUSED(SITE, "53002820");
	made.has_state = false;
	EXPECT_EXPLAINED(SITE, "53002820", MECH_RUNTIME_CONST, BY_FORM);
	EXPECT_REFUSED(SITE, "53012820");
}

int main(void)
{
	static const struct test_case cases[] = {
		TEST_CASE(a_capability_picks_the_code_in_6_1),
		TEST_CASE(a_capability_picks_the_code_in_6_12),
		TEST_CASE(only_what_leaves_the_replacement_is_aimed_again),
		TEST_CASE(the_first_cpus_capabilities_are_applied_first),
		TEST_CASE(without_state_a_lone_site_is_outvoted),
		TEST_CASE(a_capability_is_named_by_the_shape_of_its_entry),
		TEST_CASE(a_capability_is_named_by_the_type_of_its_entry),
		TEST_CASE(a_replacement_of_another_length_stops_the_check),
		TEST_CASE(a_missing_table_stops_the_check),
		TEST_CASE(the_vdso_in_rodata_has_its_own_table),
		TEST_CASE(
			a_processs_vdso_holds_the_original_or_the_replacement),
		TEST_CASE(a_callback_writes_nops),
		TEST_CASE(the_bhb_loop_is_no_longer_skipped),
		TEST_CASE(the_bhb_firmware_call_is_no_longer_skipped),
		TEST_CASE(the_bhb_firmware_call_asks_for_workaround_3),
		TEST_CASE(clearbhb_goes_where_it_is_not_needed),
		TEST_CASE(the_bhb_loop_gets_its_count),
		TEST_CASE(spectre_v4_may_drop_its_branch),
		TEST_CASE(kasan_may_drop_its_branch),
		TEST_CASE(firmware_is_called_through_its_conduit),
		TEST_CASE(kvm_gets_the_images_offset),
		TEST_CASE(kvm_gets_the_cache_type),
		TEST_CASE(kvm_masks_and_tags_an_address),
		TEST_CASE(kvm_branches_to_the_same_vector),
		TEST_CASE(kvm_saves_two_registers_first_in_5_10),
		TEST_CASE(a_callback_that_is_not_known_is_named),
		TEST_CASE(a_jump_label_follows_its_key),
		TEST_CASE(constants_take_their_variables_values),
		TEST_CASE(a_shadow_stack_replaces_all_signing_or_none),
		TEST_CASE(no_capability_means_always_in_5_10),
		TEST_CASE(a_callback_has_no_flag_in_5_10),
		TEST_CASE(the_graph_tracer_takes_a_nop_in_5_10),
		TEST_CASE(kvm_gets_the_interrupt_controllers_traps_in_6_19),
		TEST_CASE(kvm_gets_the_interrupt_controllers_type_in_7_3),
		TEST_CASE(a_mask_becomes_the_width_of_a_field_in_7_3),
	};

	return RUN_CASES(cases);
}
