// SPDX-License-Identifier: GPL-2.0-only
/* What happens on arm64 before any patching: relocation, and a module's stubs. */
#include "made_arm64.h"
#include "replay/link.h"

#define PLT (MODULE_TEXT + 0x800)
#define PAGE_END (MODULE_TEXT + 0xff8)
/* A branch from the module cannot reach it. */
#define FAR_AWAY (TEXT + 0x234)

/* The kernel is linked 2 MiB lower, so RODATA at 0xffffffff80e04000. */
static void slide_with(const char *start_symbol, const char *end_symbol,
		       const char *table)
{
	start_6_12();
	made.slide = 0x200000;
	add_symbol(start_symbol, INIT);
	add_symbol(end_symbol, INIT + on_disk(INIT, table));
}

static void rela_fills_an_empty_word_in_6_1(void)
{
	slide_with("__rela_start", "__rela_end",
		   "ffffffff80e04000 0000000000000403 ffffffff80e00200");
	EXPECT_EXPLAINED(RODATA, "ffffffff81000200", MECH_RELOCATION, BY_STATE);
	EXPECT_REFUSED(RODATA, "ffffffff80e00200");
}

static void the_code_says_where_rela_is_in_5_10(void)
{
	start_5_10();
	made.slide = 0x200000;
	add_symbol("__relocate_kernel", FUNCTION);
	on_disk(FUNCTION, "18000069 1800006a d65f03c0 00008000 00000018");
	on_disk(INIT, "ffffffff80e04000 0000000000000403 ffffffff80e00200");
	EXPECT_EXPLAINED(RODATA, "ffffffff81000200", MECH_RELOCATION, BY_STATE);
	on_disk(FUNCTION + 16, "00000019");
	EXPECT_NOT_UNDERSTOOD("relocations");
}

/* One place, then a bitmap with the second word behind it. */
static void relr_adds_the_slide_in_6_12(void)
{
	slide_with("__pi_relr_start", "__pi_relr_end",
		   "ffffffff80e04000 0000000000000005");
	on_disk(RODATA, "ffffffff80e00200*3");
	EXPECT_EXPLAINED(RODATA,
			 "ffffffff81000200 ffffffff80e00200 ffffffff81000200",
			 MECH_RELOCATION, BY_STATE);
	EXPECT_REFUSED(RODATA + 8, "ffffffff81000200");
}

static void a_slide_without_relocations_stops_the_check(void)
{
	slide_with("__rela_start", "__rela_end", "");
	EXPECT_NOT_UNDERSTOOD("relocations");
}

static struct relocation only_relocation;

static int relocate(struct check *check, struct object *module)
{
	return check->arch->relocate(check,
				     &(struct module_image){ .object = module },
				     &only_relocation);
}

static void add_relocation(u32 type, u64 place, const char *original, u64 value)
{
	made.link = relocate;
	on_disk(place, original);
	only_relocation = (struct relocation){
		type, place, value, { MECH_RELOCATION, BY_STATE, "" }
	};
}

static void each_relocation_fills_its_field(void)
{
	static const struct {
		u32 type;
		const char *original, *linked;
	} cases[] = {
		{ R_AARCH64_PREL32, "00000000", "00002230" },
		{ R_AARCH64_CALL26, "94000000", "9400088c" },
		{ R_AARCH64_CONDBR19, "54000001", "54011181" },
		{ R_AARCH64_TSTBR14, "36000000", "36011180" },
		{ R_AARCH64_ADR_PREL_LO21, "10000002", "10011182" },
		{ R_AARCH64_ADR_PREL_PG_HI21, "90000002", "d0000002" },
		{ R_AARCH64_ADD_ABS_LO12_NC, "91000042", "9108c042" },
		{ R_AARCH64_LDST32_ABS_LO12_NC, "b9400042", "b9423042" },
		{ R_AARCH64_LDST64_ABS_LO12_NC, "f9400042", "f9411842" },
		{ R_AARCH64_ABS64, "0000000000000000", "ffffffffc0002230" },
	};

	start_6_12();
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		add_relocation(cases[i].type, MODULE_TEXT, cases[i].original,
			       MODULE_RODATA + 0x230);
		EXPECT_EXPLAINED(MODULE_TEXT, cases[i].linked, MECH_RELOCATION,
				 BY_STATE);
		EXPECT_REFUSED(MODULE_TEXT, cases[i].original);
	}
	add_relocation(R_AARCH64_ADR_GOT_PAGE, MODULE_TEXT, "90000002",
		       FAR_AWAY);
	EXPECT_NOT_UNDERSTOOD("unknown type 311");
}

static void a_far_call_goes_through_a_stub(void)
{
	start_6_12();
	add_relocation(R_AARCH64_CALL26, MODULE_TEXT + 0x10, "94000000",
		       FAR_AWAY);
	EXPECT_NOT_UNDERSTOOD("more stubs");
	add_section(".plt", PLT, 24);
	in_memory(MODULE_TEXT + 0x10, "940001fc");
	EXPECT_EXPLAINED(PLT, "90e08010 9108d210 d61f0200", MECH_PLT, BY_STATE);
	EXPECT_REFUSED(PLT + 12, "90e08010");
}

static u64 exported_twin;

static int look_up_twin(struct check *check, struct object *module)
{
	int result = add_kernel_exports(check) ||
		     !find_export(check, "b", &exported_twin);

	(void)module;
	table_free(&check->exports);
	return result;
}

/* Each letter is the name of an export, whose address is FUNCTION plus its index. */
static u64 twin_among(const char *names)
{
	start_5_10();
	on_disk(RODATA, "61 00 62 00 63 00");
	begin_table("__start___ksymtab");
	for (size_t i = 0; names[i]; i++) {
		put_distance(FUNCTION + i, 4);
		put_distance(RODATA + 2L * (names[i] - 'a'), 4);
		put_field(0, 4);
	}
	end_table("__stop___ksymtab");
	made.link = look_up_twin;
	return check_made_kernel() ? 0 : exported_twin;
}

static void a_search_can_find_the_first_of_two_exports_in_5_10(void)
{
	EXPECT(twin_among("abb") == FUNCTION + 1);
}

static void a_search_can_find_the_second_of_two_exports_in_5_10(void)
{
	EXPECT(twin_among("abbc") == FUNCTION + 2);
}

static void start_with_erratum(void)
{
	start_6_12();
	name_erratum("ARM erratum 843419", 8);
	add_alternative(NOP, NOP, ONE_CAPABILITY);
}

static void erratum_843419_turns_a_near_adrp_into_adr(void)
{
	start_with_erratum();
	add_relocation(R_AARCH64_ADR_PREL_PG_HI21, PAGE_END, "90000002",
		       MODULE_RODATA);
	EXPECT_EXPLAINED(PAGE_END, "d0000002", MECH_RELOCATION, BY_STATE);
	set_capability(SYSTEM_BITS, ONE_CAPABILITY);
	EXPECT_REFUSED(PAGE_END, "d0000002");
	EXPECT_EXPLAINED(PAGE_END, "10008042", MECH_RELOCATION, BY_STATE);
}

static void erratum_843419_moves_a_far_adrp_into_a_stub(void)
{
	start_with_erratum();
	set_capability(SYSTEM_BITS, ONE_CAPABILITY);
	add_relocation(R_AARCH64_ADR_PREL_PG_HI21, PAGE_END, "90000002",
		       FAR_AWAY);
	EXPECT_NOT_UNDERSTOOD("more stubs");
	add_section(".plt", PLT, 24);
	in_memory(PAGE_END, "17fffe02");
	EXPECT_EXPLAINED(PLT, "90e08002 91000042 140001fd", MECH_PLT, BY_STATE);
	EXPECT_REFUSED(PAGE_END, "90e08002");
}

static void the_list_of_traceable_functions_is_sorted(void)
{
	start_6_12();
	add_section("__patchable_function_entries", MODULE_RODATA,
		    on_disk(MODULE_RODATA,
			    "ffffffffc0000020 ffffffffc0000010"));
	EXPECT_EXPLAINED(MODULE_RODATA, "ffffffffc0000010 ffffffffc0000020",
			 MECH_TABLE_SORT, BY_STATE);
	EXPECT_REFUSED(MODULE_RODATA, "ffffffffc0000020*2");
}

int main(void)
{
	static const struct test_case cases[] = {
		TEST_CASE(the_code_says_where_rela_is_in_5_10),
		TEST_CASE(rela_fills_an_empty_word_in_6_1),
		TEST_CASE(relr_adds_the_slide_in_6_12),
		TEST_CASE(a_slide_without_relocations_stops_the_check),
		TEST_CASE(each_relocation_fills_its_field),
		TEST_CASE(a_far_call_goes_through_a_stub),
		TEST_CASE(a_search_can_find_the_first_of_two_exports_in_5_10),
		TEST_CASE(a_search_can_find_the_second_of_two_exports_in_5_10),
		TEST_CASE(erratum_843419_turns_a_near_adrp_into_adr),
		TEST_CASE(erratum_843419_moves_a_far_adrp_into_a_stub),
		TEST_CASE(the_list_of_traceable_functions_is_sorted),
	};

	return RUN_CASES(cases);
}
