// SPDX-License-Identifier: GPL-2.0-only
/* ftrace and kprobes on arm64. */
#include "made_arm64.h"
#include "made_lists.h"

#define CALLER (TEXT + 0x1000)
#define REGS_CALLER (TEXT + 0x1100)
#define OPS (SITE - 8)
#define CALL (SITE + 4)
#define SAVE_LINK_REGISTER "aa1e03e9"
#define TO_CALLER "940003bf"
#define TO_REGS_CALLER "940003ff"

static void add_site(u64 entry)
{
	add_symbol("traced", SITE);
	add_symbol("function", FUNCTION);
	add_symbol("ftrace_caller", CALLER);
	on_disk(OPS, NOP "*4");
	in_memory(SITE, SAVE_LINK_REGISTER);
	begin_table("__start_mcount_loc");
	put_field(entry, 8);
	end_table("__stop_mcount_loc");
	add_lists(CALL);
}

static void linux_6_1_calls_either_common_caller(void)
{
	start_6_1();
	add_site(SITE);
	add_symbol("ftrace_regs_caller", REGS_CALLER);
	EXPECT_EXPLAINED(SITE, SAVE_LINK_REGISTER, MECH_FTRACE, BY_STATE);
	EXPECT_REFUSED(CALL, TO_CALLER);
	set_site_flags(ENABLED | REGS_EN, 1);
	EXPECT_EXPLAINED(CALL, TO_REGS_CALLER, MECH_FTRACE, BY_STATE);
	EXPECT_REFUSED(CALL, TO_CALLER);
	EXPECT_REFUSED(CALL, NOP);
}

static void a_near_trampoline_whose_address_is_hidden_is_unconfirmed(void)
{
	start_6_1();
	add_site(SITE);
	print_list(
		LIST_FTRACE,
		"traced (1) R   D\n\tdirect-->bpf_trampoline_7+0x0/0x1000\n");
	EXPECT_EXPLAINED(CALL, TO_CALLER, MECH_BPF, BY_STATE);
	EXPECT_EXPLAINED(CALL, "97000000", MECH_BPF, UNCONFIRMED);
	EXPECT_REFUSED(CALL, TO_REGS_CALLER);
}

static void start_with_call_ops(void)
{
	start_6_12();
	add_site(OPS);
	add_symbol("ftrace_nop_ops", RODATA);
	add_symbol("ftrace_list_ops", RODATA + 0x100);
	in_memory(OPS, "ffffffff81004000");
}

static void a_function_points_at_its_only_tracer(void)
{
	u64 ops;

	start_with_call_ops();
	EXPECT_EXPLAINED(OPS, "ffffffff81004000", MECH_FTRACE, BY_STATE);
	ops = add_tracer(FUNCTION, 0, CALL, 0);
	add_tracer(FUNCTION, 0, CALL + 64, 0);
	set_site_flags(ENABLED | CALL_OPS_EN, 1);
	set_word(OPS, ops);
	EXPECT_EXPLAINED(CALL, TO_CALLER, MECH_FTRACE, BY_STATE);
	EXPECT_REFUSED(OPS, "ffffffff81004100");
	set_site_flags(ENABLED, 2);
	EXPECT_EXPLAINED(OPS, "ffffffff81004100", MECH_FTRACE, BY_STATE);
}

static void without_state_the_shared_ops_are_the_only_constant(void)
{
	start_with_call_ops();
	made.has_state = false;
	EXPECT_REFUSED(OPS, "ffffffff81004100");
	in_memory(CALL, TO_CALLER);
	EXPECT_EXPLAINED(OPS, "ffffffff81004100", MECH_FTRACE, BY_FORM);
	EXPECT_REFUSED(OPS, "ffffffff81004200");
}

static void a_direct_call_must_be_in_reach(void)
{
	start_with_call_ops();
	in_memory(OPS, "ffffffff81004100");
	set_site_flags(ENABLED | DIRECT_EN, 1);
	set_word(lists.directs, hash_of(CALL, FUNCTION));
	EXPECT_EXPLAINED(CALL, "9400003f", MECH_FTRACE, BY_STATE);
	EXPECT_REFUSED(CALL, TO_CALLER);
	set_word(lists.directs, hash_of(CALL, TRAMPOLINE));
	EXPECT_EXPLAINED(CALL, TO_CALLER, MECH_FTRACE, BY_STATE);
}

static void printed_ops_may_share_their_name(void)
{
	start_with_call_ops();
	add_symbol("trace_ops", DATA + 0x1000);
	add_symbol("trace_ops", DATA + 0x1100);
	print_list(
		LIST_FTRACE,
		"traced (1)  O\tops: trace_ops+0x0/0x80 (function+0x0/0x10)\n");
	in_memory(CALL, TO_CALLER);
	EXPECT_EXPLAINED(OPS, "ffffffff81007100", MECH_FTRACE, BY_STATE);
	EXPECT_REFUSED(OPS, "ffffffff81007200");
}

static void a_breakpoint_needs_an_armed_probe(void)
{
	start_with_call_ops();
	on_disk(FUNCTION, "a9bf7bfd");
	EXPECT_REFUSED(FUNCTION, "d4200080");
	add_kprobe(FUNCTION, 0);
	EXPECT_REFUSED(FUNCTION, "d42000a0");
	EXPECT_EXPLAINED(FUNCTION, "d4200080", MECH_KPROBE, BY_STATE);
}

int main(void)
{
	static const struct test_case cases[] = {
		TEST_CASE(linux_6_1_calls_either_common_caller),
		TEST_CASE(
			a_near_trampoline_whose_address_is_hidden_is_unconfirmed),
		TEST_CASE(a_function_points_at_its_only_tracer),
		TEST_CASE(without_state_the_shared_ops_are_the_only_constant),
		TEST_CASE(a_direct_call_must_be_in_reach),
		TEST_CASE(printed_ops_may_share_their_name),
		TEST_CASE(a_breakpoint_needs_an_armed_probe),
	};

	return RUN_CASES(cases);
}
