// SPDX-License-Identifier: GPL-2.0-only
/* ftrace and kprobes on x86, from the lists in memory and from the printed ones. */
#include "made_lists.h"
#include "made_x86.h"

#define CALLER (TEXT + 0x1000)
#define REGS_CALLER (TEXT + 0x1100)
#define STUB (TEXT + 0x1200)
#define CALL_IN_CALLER (CALLER + 0x20)
#define NOP5 "0f 1f 44 00 00"

/* From SITE. */
#define TO_CALLER "e8 00000efb"
#define TO_REGS_CALLER "e8 00000ffb"
#define TO_TRAMPOLINE "e8 3f107efb"
#define TO_OTHER_TRAMPOLINE "e8 3f108efb"

static void start_with_sites(u64 second)
{
	start_6_12();
	add_symbol("traced", SITE);
	add_symbol("ftrace_caller", CALLER);
	add_symbol("ftrace_regs_caller", REGS_CALLER);
	add_symbol("ftrace_stub", STUB);
	begin_table("__start_mcount_loc");
	for (u64 site = SITE; site; site = site == SITE ? second : 0) {
		on_disk(site, "e8 00002000");
		in_memory(site, NOP5);
		put_field(site, 8);
	}
	end_table("__stop_mcount_loc");
	add_lists(SITE);
}

static void an_idle_site_is_a_nop(void)
{
	start_with_sites(0);
	EXPECT_EXPLAINED(SITE, NOP5, MECH_FTRACE, BY_STATE);
	EXPECT_REFUSED(SITE, TO_CALLER);
	EXPECT_REFUSED(SITE, "e8 00002000");
}

static void a_site_with_several_users_calls_a_common_caller(void)
{
	start_with_sites(0);
	set_site_flags(ENABLED, 2);
	EXPECT_EXPLAINED(SITE, TO_CALLER, MECH_FTRACE, BY_STATE);
	EXPECT_DETAIL(SITE, "on: several tracers");
	EXPECT_REFUSED(SITE, TO_REGS_CALLER);
	EXPECT_REFUSED(SITE, NOP5);
	set_site_flags(ENABLED | REGS_EN, 2);
	EXPECT_EXPLAINED(SITE, TO_REGS_CALLER, MECH_FTRACE, BY_STATE);
}

static void a_site_calls_the_trampoline_of_its_own_tracer(void)
{
	start_with_sites(0);
	add_tracer(FUNCTION, TRAMPOLINE, SITE, 0);
	add_tracer(OTHER_FUNCTION, OTHER_TRAMPOLINE, SITE + 16, 0);
	add_tracer(OTHER_FUNCTION, OTHER_TRAMPOLINE, 0, SITE);
	set_site_flags(ENABLED | TRAMP_EN, 1);
	EXPECT_EXPLAINED(SITE, TO_TRAMPOLINE, MECH_FTRACE, BY_STATE);
	EXPECT_DETAIL(SITE, "on: function");
	EXPECT_REFUSED(SITE, TO_OTHER_TRAMPOLINE);
}

static void a_direct_site_calls_or_since_6_19_jumps(void)
{
	start_with_sites(0);
	set_word(lists.directs, hash_of(SITE, TRAMPOLINE));
	set_site_flags(ENABLED | DIRECT_EN, 1);
	EXPECT_EXPLAINED(SITE, TO_TRAMPOLINE, MECH_FTRACE, BY_STATE);
	EXPECT_REFUSED(SITE, "e9 3f107efb");
	set_word(lists.directs, hash_of(SITE, TRAMPOLINE & ~(1ULL << 63)));
	EXPECT_EXPLAINED(SITE, "e9 3f107efb", MECH_FTRACE, BY_STATE);
	EXPECT_REFUSED(SITE, TO_TRAMPOLINE);
	add_constant("BPF_MOD_NOP", 0);
	set_word(lists.directs, hash_of(SITE, TRAMPOLINE | 1));
	EXPECT_EXPLAINED(SITE, "e9 3f107efb", MECH_FTRACE, BY_STATE);
	EXPECT_REFUSED(SITE, TO_TRAMPOLINE);
}

static void without_state_a_site_is_judged_by_form(void)
{
	start_with_sites(0);
	made.has_state = false;
	EXPECT_EXPLAINED(SITE, TO_CALLER, MECH_FTRACE, BY_FORM);
	EXPECT_EXPLAINED(SITE, TO_TRAMPOLINE, MECH_FTRACE, UNCONFIRMED);
	EXPECT_REFUSED(SITE, "e8 000000fb");
}

static void up_to_5_15_a_site_may_call_the_graph_tracer(void)
{
	const char *to_graph_caller = "e8 000000fb";

	start_with_sites(0);
	made.has_state = false;
	add_symbol("ftrace_graph_caller", SITE + 0x100);
	EXPECT_REFUSED(SITE, to_graph_caller);
	add_symbol("ftrace_graph_call", CALL_IN_CALLER);
	add_symbol("ftrace_stub", CALL_IN_CALLER + 5);
	on_disk(CALL_IN_CALLER, "e9 00000000");
	EXPECT_EXPLAINED(SITE, to_graph_caller, MECH_FTRACE, BY_FORM);
}

static void a_kernel_with_ftrace_must_have_its_table(void)
{
	start_6_12();
	add_symbol("ftrace_process_locs", SITE);
	EXPECT_NOT_UNDERSTOOD("__mcount_loc");
}

static void the_caller_keeps_what_was_last_written(void)
{
	u64 current, written;

	start_with_sites(0);
	add_symbol("ftrace_call", CALL_IN_CALLER);
	on_disk(CALL_IN_CALLER, "e8 000001db");
	current = add_variable("ftrace_trace_function", FUNCTION);
	written = add_variable("save_func.3", FUNCTION);
	EXPECT_EXPLAINED(CALL_IN_CALLER, "e8 fffff1db", MECH_FTRACE, BY_STATE);
	/* kernel.ftrace_enabled=0 */
	set_word(current, STUB);
	EXPECT_EXPLAINED(CALL_IN_CALLER, "e8 fffff1db", MECH_FTRACE, BY_STATE);
	EXPECT_REFUSED(CALL_IN_CALLER, "e8 fffff2db");
	set_word(written, 0);
	EXPECT_REFUSED(CALL_IN_CALLER, "e8 fffff1db");
}

/* FUNCTION has a callback's type, and the kernel does not keep what it last wrote. */
static void start_with_a_callback(void)
{
	int callback;

	start_with_sites(0);
	add_symbol("ftrace_call", CALL_IN_CALLER);
	on_disk(CALL_IN_CALLER, "e8 000001db");
	add_variable("ftrace_trace_function", STUB);
	btf__add_func(made.btf, "other_function", BTF_FUNC_STATIC,
		      btf__add_func_proto(made.btf, 0));
	callback = btf__add_func_proto(made.btf, 0);
	btf__add_func_param(made.btf, "ip", 1);
	btf__add_func(made.btf, "function", BTF_FUNC_STATIC, callback);
	btf__add_typedef(made.btf, "ftrace_func_t",
			 btf__add_ptr(made.btf, callback));
}

static void an_earlier_callback_must_have_the_right_type(void)
{
	start_with_a_callback();
	EXPECT_EXPLAINED(CALL_IN_CALLER, "e8 fffff1db", MECH_FTRACE, BY_FORM);
	EXPECT_REFUSED(CALL_IN_CALLER, "e8 fffff2db");
	EXPECT_REFUSED(CALL_IN_CALLER, "e8 fffff1dc");
}

static void only_a_paused_ftrace_leaves_an_earlier_callback(void)
{
	u64 ops, enabled, handed_on;

	start_with_a_callback();
	ops = add_variable("set_function_trace_op", 0);
	enabled = add_variable("ftrace_enabled", 1);
	handed_on = add_variable("saved_ftrace_func", 0);
	EXPECT_REFUSED(CALL_IN_CALLER, "e8 fffff1db");
	set_word(ops, ops);
	EXPECT_EXPLAINED(CALL_IN_CALLER, "e8 fffff1db", MECH_FTRACE, BY_FORM);
	set_word(handed_on, STUB);
	EXPECT_REFUSED(CALL_IN_CALLER, "e8 fffff1db");
	set_word(enabled, 0);
	EXPECT_EXPLAINED(CALL_IN_CALLER, "e8 fffff1db", MECH_FTRACE, BY_FORM);
}

static void a_printed_trampoline_may_share_its_name(void)
{
	start_with_sites(0);
	print_list(
		LIST_FTRACE,
		"traced (1) R   D\n\tdirect-->bpf_trampoline_7+0x0/0x1000\n");
	print_list(LIST_GENERATED_CODE,
		   "ffffffffc0108000 t bpf_trampoline_7\t[bpf]\n"
		   "ffffffffc0109000 t bpf_trampoline_7\t[bpf]\n");
	EXPECT_EXPLAINED(SITE, TO_OTHER_TRAMPOLINE, MECH_BPF, BY_STATE);
	EXPECT_DETAIL(SITE, "direct call to bpf_trampoline_7");
	EXPECT_REFUSED(SITE, "e8 3f109efb");
}

static void a_printed_name_vouches_for_one_duplicate(void)
{
	start_with_sites(SITE + 0x40);
	add_symbol("traced", SITE + 0x40);
	print_list(LIST_FTRACE, "traced (2)\n");
	EXPECT(why_not_clean());
	in_memory(SITE + 0x40, "e8 00000ebb");
	EXPECT_CLEAN();
	EXPECT_REFUSED(SITE, TO_CALLER);
}

static void a_site_without_a_symbol_is_printed_under_the_name_before_it(void)
{
	start_with_sites(SITE + 0x40);
	print_list(LIST_FTRACE, "traced (2)\ntraced (2)\n");
	in_memory(SITE, TO_CALLER);
	EXPECT(why_not_clean());
	EXPECT_EXPLAINED(SITE + 0x40, "e8 00000ebb", MECH_FTRACE, BY_STATE);
	EXPECT_REFUSED(SITE + 0x40, "e8 00000ebc");
}

static void a_duplicate_may_be_printed_under_an_alias(void)
{
	start_with_sites(SITE + 0x40);
	add_symbol("label", SITE);
	add_symbol("traced", SITE + 0x40);
	print_list(LIST_FTRACE, "label (2)\ntraced (2)\n");
	in_memory(SITE, TO_CALLER);
	EXPECT_EXPLAINED(SITE + 0x40, "e8 00000ebb", MECH_FTRACE, BY_STATE);
	EXPECT_REFUSED(SITE + 0x40, NOP5);
}

static void start_with_a_probe_site(void)
{
	start_with_sites(0);
	on_disk(FUNCTION, "55 48 89 e5 53");
}

static void a_breakpoint_needs_an_armed_probe(void)
{
	const u32 gone = 1, disabled = 2;

	start_with_a_probe_site();
	EXPECT_REFUSED(FUNCTION, "cc");
	add_kprobe(FUNCTION, gone);
	EXPECT_REFUSED(FUNCTION, "cc");
	add_kprobe(FUNCTION, disabled);
	EXPECT_REFUSED(FUNCTION, "cc");
	add_kprobe(FUNCTION, 0);
	EXPECT_REFUSED(FUNCTION + 1, "cc");
	EXPECT_EXPLAINED(FUNCTION, "cc", MECH_KPROBE, BY_STATE);
}

static void start_with_an_optimized_probe(void)
{
	const u64 template = RODATA + 0x100;

	start_with_a_probe_site();
	add_symbol("optprobe_template_entry", template);
	add_symbol("optprobe_template_val", template + 4);
	add_symbol("optprobe_template_call", template + 14);
	add_symbol("optimized_callback", OTHER_FUNCTION);
	on_disk(template, "6a 18 54 9c");
	in_memory(TRAMPOLINE, "6a 18 54 9c 48 bf 00*8 e8 c0ef82ed");
	set_word(TRAMPOLINE + 6, add_kprobe(FUNCTION, 0));
}

static void an_optimized_probe_jumps_to_its_own_slot(void)
{
	start_with_an_optimized_probe();
	EXPECT_EXPLAINED(FUNCTION, "e9 3f107dfb", MECH_KPROBE, BY_STATE);
	EXPECT_DETAIL(FUNCTION, "kprobe, optimized");
	set_word(TRAMPOLINE + 6, HEAP);
	EXPECT_REFUSED(FUNCTION, "e9 3f107dfb");
}

static void a_lost_slot_leaves_only_its_probe_in_doubt(void)
{
	start_with_an_optimized_probe();
	in_memory(FUNCTION, "e9 3f107dfb");
	in_memory(OTHER_FUNCTION, "f4 f4");
	made.lost = (struct vp_range){ TRAMPOLINE, 0x100 };
	EXPECT_EQ(UNCONFIRMED, certainty_of_finding(FUNCTION));
	EXPECT_EQ(BY_STATE, certainty_of_finding(OTHER_FUNCTION));
}

static void before_5_16_a_slot_clears_the_ac_flag_sooner(void)
{
	const u64 template = RODATA + 0x100;

	start_with_a_probe_site();
	add_symbol("optprobe_template_entry", template);
	add_symbol("optprobe_template_clac", template + 2);
	add_symbol("optprobe_template_val", template + 5);
	add_symbol("optprobe_template_call", template + 15);
	add_symbol("optimized_callback", OTHER_FUNCTION);
	on_disk(template, "54 9c 0f 1f 00");
	in_memory(TRAMPOLINE, "54 9c 0f 01 ca 48 bf 00*8 e8 c0ef82ec");
	set_word(TRAMPOLINE + 7, add_kprobe(FUNCTION, 0));
	EXPECT_EXPLAINED(FUNCTION, "e9 3f107dfb", MECH_KPROBE, BY_STATE);
	in_memory(TRAMPOLINE, "54 90");
	EXPECT_REFUSED(FUNCTION, "e9 3f107dfb");
}

static void a_printed_probe_vouches_for_one_duplicate(void)
{
	start_with_a_probe_site();
	add_symbol("function", FUNCTION + 0x40);
	print_list(LIST_KPROBES, "0000000000000000  k  function+0x0    \n");
	in_memory(FUNCTION + 0x40, "cc");
	EXPECT_CLEAN();
	in_memory(FUNCTION, "cc");
	EXPECT(why_not_clean());
}

int main(void)
{
	static const struct test_case cases[] = {
		TEST_CASE(an_idle_site_is_a_nop),
		TEST_CASE(a_site_with_several_users_calls_a_common_caller),
		TEST_CASE(a_site_calls_the_trampoline_of_its_own_tracer),
		TEST_CASE(a_direct_site_calls_or_since_6_19_jumps),
		TEST_CASE(without_state_a_site_is_judged_by_form),
		TEST_CASE(up_to_5_15_a_site_may_call_the_graph_tracer),
		TEST_CASE(a_kernel_with_ftrace_must_have_its_table),
		TEST_CASE(the_caller_keeps_what_was_last_written),
		TEST_CASE(an_earlier_callback_must_have_the_right_type),
		TEST_CASE(only_a_paused_ftrace_leaves_an_earlier_callback),
		TEST_CASE(a_printed_trampoline_may_share_its_name),
		TEST_CASE(a_printed_name_vouches_for_one_duplicate),
		TEST_CASE(
			a_site_without_a_symbol_is_printed_under_the_name_before_it),
		TEST_CASE(a_duplicate_may_be_printed_under_an_alias),
		TEST_CASE(a_breakpoint_needs_an_armed_probe),
		TEST_CASE(an_optimized_probe_jumps_to_its_own_slot),
		TEST_CASE(a_lost_slot_leaves_only_its_probe_in_doubt),
		TEST_CASE(before_5_16_a_slot_clears_the_ac_flag_sooner),
		TEST_CASE(a_printed_probe_vouches_for_one_duplicate),
	};

	return RUN_CASES(cases);
}
