// SPDX-License-Identifier: GPL-2.0-only
/* What x86-64 kernels before Linux 6.1 do differently. */
#include "made_x86.h"

#define K8_TABLE (RODATA + 0x100)
#define P6_TABLE (RODATA + 0x200)
#define PV_OPS (DATA + 0x1000)
#define PV_SLOT (PV_OPS + 8)
#define NATIVE_PATCH (TEXT + 0x400)
#define DEFAULT_PATCH (TEXT + 0x500)
#define NATIVE_FUNCTION (TEXT + 0x600)
#define NOP_FUNCTION (TEXT + 0x700)
#define THUNKS (TEXT + 0x1000)

static void start_5_10(u64 nops)
{
	start_kernel(&x86_arch);
	condition_size = 2;
	add_symbol("function", FUNCTION);
	add_symbol("other_function", OTHER_FUNCTION);
	add_variable("boot_cpu_data", 0);
	add_structure("cpuinfo_x86", 256, "x86_capability 40 96");
	add_symbol("k8_nops", K8_TABLE);
	add_symbol("p6_nops", P6_TABLE);
	add_variable("ideal_nops", nops);
}

static void the_kernel_says_which_nops_it_chose(void)
{
	start_5_10(P6_TABLE);
	add_alternative("90*5", "fb", ONE_FEATURE);
	EXPECT_EXPLAINED(SITE, "0f 1f 44 00 00", MECH_ALTERNATIVE, BY_STATE);
	EXPECT_REFUSED(SITE, "66 66 90 66 90");
}

static void long_k8_nops_come_in_halves(void)
{
	start_5_10(K8_TABLE);
	add_alternative("90*13", "fb", ONE_FEATURE);
	EXPECT_EXPLAINED(SITE, "66*3 90 66*3 90 66 66 90 66 90",
			 MECH_ALTERNATIVE, BY_STATE);
	EXPECT_REFUSED(SITE, "66*3 90 66*3 90 66*4 90");
	EXPECT_REFUSED(SITE, "0f 1f 84 00*5 0f 1f 44 00 00");
}

static void without_state_the_code_shows_the_nops(void)
{
	start_5_10(P6_TABLE);
	made.has_state = false;
	add_alternative("90*6", "fb", ONE_FEATURE);
	EXPECT_EXPLAINED(SITE, "66 66 90 66 66 90", MECH_ALTERNATIVE, BY_FORM);
	EXPECT_EXPLAINED(SITE, "66 0f 1f 44 00 00", MECH_ALTERNATIVE, BY_FORM);
	EXPECT_REFUSED(SITE, "66 66 90 0f 1f 00");
}

static void a_jump_label_gets_one_k8_nop(void)
{
	u64 key;

	start_5_10(K8_TABLE);
	key = add_variable("key", 0);
	on_disk(SITE, "0f 1f 44 00 00");
	begin_table("__start___jump_table");
	put_distance(SITE, 4);
	put_distance(SITE + 0x40, 4);
	put_distance(key, 8);
	end_table("__stop___jump_table");
	EXPECT_EXPLAINED(SITE, "66*4 90", MECH_JUMP_LABEL, BY_STATE);
	EXPECT_REFUSED(SITE, "66 66 90 66 90");
	EXPECT_REFUSED(SITE, "0f 1f 44 00 00");
}

/* Three calls of seven bytes through a slot that starts out with @function. */
static void add_paravirt_calls(const char *function)
{
	add_symbol("pv_ops", PV_OPS);
	add_symbol("_paravirt_nop", NOP_FUNCTION);
	add_symbol(function, NATIVE_FUNCTION);
	bytes_on_disk(PV_SLOT, &(u64){ NATIVE_FUNCTION }, 8);
	begin_table("__parainstructions");
	for (u64 site = SITE; site < SITE + 21; site += 7) {
		on_disk(site, "ff 14 25 81007008");
		put_field(site, 8);
		put_field(0x0701, 8);
	}
	end_table("__parainstructions_end");
}

static void start_inlining(const char *function)
{
	start_5_10(P6_TABLE);
	add_symbol("native_patch", NATIVE_PATCH);
	add_symbol("paravirt_patch_default", DEFAULT_PATCH);
	bytes_on_disk(PV_OPS, &(u64){ NATIVE_PATCH }, 8);
	add_paravirt_calls(function);
}

#define THRICE(hex) hex " " hex " " hex
#define CLI "fa 66 0f 1f 44 00 00"
#define NATIVE_CALLS "e8 000004fb 66 90 e8 000004f4 66 90 e8 000004ed 66 90"
#define OTHER_CALLS "e8 000000fb 66 90 e8 000000f4 66 90 e8 000000ed 66 90"

static void native_instructions_replace_a_paravirt_call(void)
{
	start_inlining("native_irq_disable");
	EXPECT_EXPLAINED(SITE, THRICE(CLI), MECH_PARAVIRT, BY_STATE);
	EXPECT_REFUSED(SITE, "fb");
	EXPECT_REFUSED(SITE, NATIVE_CALLS);
	made.has_state = false;
	EXPECT_EXPLAINED(SITE, THRICE(CLI), MECH_PARAVIRT, BY_FORM);
	EXPECT_REFUSED(SITE, "e8 000000fb 66 90");
}

static void early_5_10_inlines_swapgs(void)
{
	start_inlining("native_swapgs");
	EXPECT_EXPLAINED(SITE, THRICE("0f 01 f8 0f 1f 40 00"), MECH_PARAVIRT,
			 BY_STATE);
}

static void it_inlines_the_return_from_a_system_call_too(void)
{
	start_inlining("native_usergs_sysret64");
	EXPECT_EXPLAINED(SITE, THRICE("0f 01 f8 48 0f 07 90"), MECH_PARAVIRT,
			 BY_STATE);
	EXPECT_REFUSED(SITE, NATIVE_CALLS);
}

static void xen_gets_calls_even_to_native_functions(void)
{
	start_inlining("native_wbinvd");
	number_in_memory(PV_OPS, DEFAULT_PATCH, 8);
	EXPECT_EXPLAINED(SITE, NATIVE_CALLS, MECH_PARAVIRT, BY_STATE);
	EXPECT_REFUSED(SITE, "0f 09 0f 1f 44 00 00");
}

static void a_replaced_unlock_stays_a_call(void)
{
	start_inlining("__raw_callee_save___native_queued_spin_unlock");
	EXPECT_EXPLAINED(SITE, THRICE("c6 07 00 0f 1f 40 00"), MECH_PARAVIRT,
			 BY_STATE);
	number_in_memory(PV_SLOT, FUNCTION, 8);
	EXPECT_EXPLAINED(SITE, OTHER_CALLS, MECH_PARAVIRT, BY_STATE);
	number_in_memory(PV_SLOT, 0, 8);
	EXPECT_EXPLAINED(SITE, THRICE("0f 0b 0f 1f 44 00 00"), MECH_PARAVIRT,
			 BY_STATE);
}

static void the_return_from_an_interrupt_is_a_jump(void)
{
	start_inlining("native_iret");
	EXPECT_EXPLAINED(
		SITE, "e9 000004fb 66 90 e9 000004f4 66 90 e9 000004ed 66 90",
		MECH_PARAVIRT, BY_STATE);
	EXPECT_REFUSED(SITE, "e8");
}

static void nops_of_seven_bytes_outvote_a_call_in_5_15(void)
{
	start_6_1();
	made.has_state = false;
	add_paravirt_calls("native_function");
	EXPECT_EXPLAINED(SITE, THRICE("0f 1f 80 00*4"), MECH_PARAVIRT, BY_FORM);
	EXPECT_REFUSED(SITE, "e8 000000fb 66 90");
}

static void either_all_indirect_jumps_end_in_a_breakpoint_or_none(void)
{
	start_5_10(P6_TABLE);
	add_symbol("__x86_indirect_thunk_rax", THUNKS);
	add_symbol("__x86_indirect_thunk_rcx", THUNKS + 32);
	add_sites("__retpoline_sites", "__retpoline_sites_end", SITE, SITE + 5,
		  SITE + 10);
	on_disk(SITE, "e9 00000efb e9 00000ef6 e9 00000ef1");
	EXPECT_EXPLAINED(SITE, THRICE("ff e0 0f 1f 00"), MECH_RETPOLINE,
			 BY_STATE);
	EXPECT_REFUSED(SITE, "ff e0 cc 66 90");
}

static void the_graph_tracer_has_a_jump_of_its_own(void)
{
	u64 active, enabled;

	start_5_10(P6_TABLE);
	active = add_variable("ftrace_graph_active", 0);
	enabled = add_variable("ftrace_enabled", 1);
	add_symbol("ftrace_graph_call", SITE);
	add_symbol("ftrace_stub", SITE + 5);
	add_symbol("ftrace_graph_caller", SITE + 0x45);
	on_disk(SITE, "e9 00000000");
	EXPECT_CLEAN();
	EXPECT_REFUSED(SITE, "e9 00000040");
	in_memory(active, "01");
	EXPECT_EXPLAINED(SITE, "e9 00000040", MECH_FTRACE, BY_STATE);
	in_memory(enabled, "00");
	EXPECT_REFUSED(SITE, "e9 00000040");
	made.has_state = false;
	EXPECT_EXPLAINED(SITE, "e9 00000040", MECH_FTRACE, BY_FORM);
	EXPECT_REFUSED(SITE, "e9 000000fb");
}

static void a_symbol_shows_that_exceptions_have_handlers(void)
{
	start_5_10(P6_TABLE);
	add_symbol("ex_get_fault_handler_type", TEXT + 0x400);
	add_section(
		"__ex_table", MODULE_RODATA,
		on_disk(MODULE_RODATA,
			"ffffe020 ffffe07c 00000100 ffffe004 ffffe080 00000200"));
	EXPECT_EXPLAINED(
		MODULE_RODATA,
		"ffffe010 ffffe08c 0000020c ffffe014 ffffe070 000000f4",
		MECH_TABLE_SORT, BY_STATE);
}

int main(void)
{
	static const struct test_case cases[] = {
		TEST_CASE(the_kernel_says_which_nops_it_chose),
		TEST_CASE(long_k8_nops_come_in_halves),
		TEST_CASE(without_state_the_code_shows_the_nops),
		TEST_CASE(a_jump_label_gets_one_k8_nop),
		TEST_CASE(native_instructions_replace_a_paravirt_call),
		TEST_CASE(early_5_10_inlines_swapgs),
		TEST_CASE(it_inlines_the_return_from_a_system_call_too),
		TEST_CASE(xen_gets_calls_even_to_native_functions),
		TEST_CASE(a_replaced_unlock_stays_a_call),
		TEST_CASE(the_return_from_an_interrupt_is_a_jump),
		TEST_CASE(nops_of_seven_bytes_outvote_a_call_in_5_15),
		TEST_CASE(
			either_all_indirect_jumps_end_in_a_breakpoint_or_none),
		TEST_CASE(the_graph_tracer_has_a_jump_of_its_own),
		TEST_CASE(a_symbol_shows_that_exceptions_have_handlers),
	};

	return RUN_CASES(cases);
}
