// SPDX-License-Identifier: GPL-2.0-only
/* Which instruction and which cause a sample counts for. */
#include "ktap.h"
#include "made_profile.h"
#include "profile/annotation.h"
#include "profile/reports.h"

#define SAMPLE(event, offset) \
	"cat 7 K 1.000000: 10 " event ": ffffffff81000" offset "\n"
#define TIMER(offset) SAMPLE("cpu-clock:pp", offset)
#define PRECISE(offset) SAMPLE("cycles:P", offset)
#define GRAPH "cat 7 K 1.000000: 10 cycles:P: \n"
#define FRAME(offset) "\tffffffff81000" offset "\n"
#define POKE(time, address, old, new)                         \
	"sysctl 9 K " time ": PERF_RECORD_TEXT_POKE " address \
	" x old len 1 new len 1\n"                            \
	"            Old bytes: " old "\n            New bytes: " new "\n"
#define SYMBOL(flags, name)                                                                    \
	"sh 8 K 1.000000: PERF_RECORD_KSYMBOL addr ffffffffc0000000 len 6 type 2 flags " flags \
	" name " name "\n"
#define GENERATED "cat 7 K 1.000000: 10 cycles:P: ffffffffc0000000\n"

static struct profile profile;

static void load(const char *script)
{
	if (profile.path)
		profile_close(&profile);
	if (make_profile(&profile, script))
		FAIL("%s", last_error());
}

static u64 samples_of(const char *name)
{
	table_for_each(struct sample_cause, cause, &profile.causes)
		if (!strcmp(cause->key.name, name))
			return cause->count.samples;
	return 0;
}

static const struct bin *only_bin(const char *script)
{
	load(script);
	EXPECT_EQ(1, profile.bins.all.count);
	return profile.bins.all.items[0];
}

#define EXPECT_BLAME(offset, expected, script)                 \
	do {                                                   \
		const struct bin *bin_ = only_bin(script);     \
		EXPECT_EQ(TEXT + (offset), bin_->instruction); \
		EXPECT_STR(expected, bin_->cause->key.name);   \
	} while (0)

static void only_a_precise_counter_or_a_tracepoint_is_exact(void)
{
	load(TIMER("010"));
	EXPECT_EQ(4, profile.events.all.count);
	EXPECT(profile.events.have_pokes);
	for (size_t i = 0; i < 4; i++)
		EXPECT_EQ(i % 2, profile.events.all.items[i].is_exact);
	EXPECT_EQ(strlen("cycles"), length_without_modifiers("cycles:P"));
	EXPECT_EQ(strlen("sched:sched_switch"),
		  length_without_modifiers("sched:sched_switch"));
}

static void a_precise_sample_counts_for_its_own_instruction(void)
{
	EXPECT_BLAME(0x07, "call-depth", PRECISE("007"));
	EXPECT_BLAME(0x10, "kernel", PRECISE("010"));
	EXPECT_BLAME(0x15, "SMAP", PRECISE("015"));
	EXPECT_BLAME(0x18, "kernel", PRECISE("018"));
	EXPECT_BLAME(0x1d, "retpoline", PRECISE("01d"));
	EXPECT_BLAME(0x29, "return thunk", PRECISE("029"));
}

static void any_other_counts_for_the_one_before(void)
{
	EXPECT_BLAME(0x07, "call-depth", TIMER("010"));
	EXPECT_BLAME(0x10, "kernel", TIMER("015"));
	EXPECT_BLAME(0x15, "SMAP", TIMER("018"));
	EXPECT_BLAME(0x18, "kernel", TIMER("01d"));
}

static void it_stays_where_the_way_in_is_not_certain(void)
{
	EXPECT_BLAME(0x07, "call-depth", TIMER("007"));
	EXPECT_BLAME(0x22, "SMAP", TIMER("022"));
	EXPECT_BLAME(0x29, "kernel", TIMER("029"));
	EXPECT_BLAME(0x40, "kernel", TIMER("040"));
	EXPECT_BLAME(0xa0, "return thunk", TIMER("0a0"));
}

static void a_feature_owns_the_code_that_it_no_longer_jumps_over(void)
{
	EXPECT_BLAME(0x40, "kernel", PRECISE("040"));
	EXPECT_BLAME(0x42, "PTI", PRECISE("042"));
	EXPECT_BLAME(0x45, "kernel", PRECISE("045"));
	EXPECT_BLAME(0x42, "PTI", TIMER("045"));
}

static void a_timer_stands_for_the_time_with_interrupts_off(void)
{
	EXPECT_BLAME(0x4e, "interrupts off", TIMER("050"));
	EXPECT_BLAME(0x50, "kernel", TIMER("052"));
	EXPECT_BLAME(0x4e, "kernel", PRECISE("04e"));
}

/* The last byte on disk would begin a longer instruction. */
static void the_padding_of_a_patch_is_no_probe(void)
{
	EXPECT_BLAME(0x4c, "kernel", PRECISE("04c"));
	EXPECT_BLAME(0x4d, "kernel", PRECISE("04d"));
}

static void each_sample_has_one_cause(void)
{
	load(PRECISE("120") PRECISE("140") PRECISE("160") PRECISE(
		"fff") "cat 7 U 1.000000: 10 cycles:P: 401000\n"
		       "kvm 7 KG 1.000000: 50 cycles:P: ffffffff810000a0\n" SAMPLE(
			       "sched:sched_switch", "010"));
	EXPECT_EQ(6, profile.event->count.samples);
	EXPECT_EQ(1, samples_of("idle"));
	EXPECT_EQ(1, samples_of("bpf_trampoline_7"));
	EXPECT_EQ(1, samples_of("kernel"));
	EXPECT_EQ(1, samples_of("user"));
	EXPECT_EQ(2, profile.groups[GROUP_UNKNOWN].samples);
	EXPECT(share_of(&profile, profile.groups[GROUP_UNKNOWN]) == 0.6);
}

/* The key is off again when the code is saved. */
static void a_key_splits_its_samples_at_the_time_of_the_flip(void)
{
	annotation_list listings = {};
	size_t forms = 0;

	load(PRECISE("027") POKE("2.500000", "ffffffff81000027", "66 90",
				 "eb 05") PRECISE("027") PRECISE("027")
		     POKE("4.000000", "ffffffff81000027", "eb 05", "66 90")
			     PRECISE("027") PRECISE("027"));
	EXPECT_EQ(2, samples_of("tracepoints"));
	EXPECT_EQ(3, samples_of("kernel"));
	EXPECT_EQ(2, profile.changes.count);
	EXPECT_EQ(0, annotate(&profile, "work", &listings));
	table_for_each(struct annotated, line, &listings.items[0].lines) {
		if (line->key.address != TEXT + 0x27)
			continue;
		EXPECT_STR(forms ? "tracepoint kfree is on" :
				   "tracepoint kfree is off",
			   line->patch.detail);
		EXPECT_EQ(forms ? 2 : 3, line->count.samples);
		EXPECT_EQ(forms ? 2500000 : 0, line->since);
		EXPECT_EQ(forms ? 4000000 : 0, line->until);
		EXPECT_EQ(forms++, line->is_patched);
	}
	EXPECT_EQ(2, forms);
	annotations_free(&listings);
}

static void the_way_in_is_that_of_the_samples_time(void)
{
	EXPECT_BLAME(0x27, "tracepoints",
		     POKE("2.500000", "ffffffff81000027", "66 90", "eb 05")
			     TIMER("02e"));
	EXPECT_BLAME(0x2e, "kernel",
		     TIMER("02e") POKE("2.500000", "ffffffff81000027", "66 90",
				       "eb 05"));
}

static void a_probe_that_has_gone_keeps_its_samples(void)
{
	load(PRECISE("018") POKE("2.000000", "ffffffff81000018", "e8", "cc")
		     PRECISE("018") PRECISE("01d")
			     POKE("3.000000", "ffffffff81000018", "cc", "e8")
				     PRECISE("018"));
	EXPECT_EQ(1, samples_of("kprobes"));
	EXPECT_EQ(2, samples_of("kernel"));
	EXPECT_EQ(1, samples_of("retpoline"));
}

/* The trampoline calls function_trace_call. */
static void generated_code_is_named_for_as_long_as_it_lives(void)
{
	load(SYMBOL(
		"0x0",
		"ftrace_trampoline") "sh 8 K 1.000000: PERF_RECORD_TEXT_POKE ffffffffc0000000  old len 0 new len 6\n"
				     "            New bytes: e8 bb 00 00 c1 c3\n" GENERATED
					     POKE("2.000000",
						  "ffffffff81000010",
						  "0f 1f 44 00 00",
						  "e8 eb ff ff 3e")
						     PRECISE("010") SYMBOL(
							     "0x1",
							     "ftrace_trampoline")
							     GENERATED SYMBOL(
								     "0x0",
								     "bpf_prog_0123456789abcdef_a")
								     GENERATED);
	EXPECT_EQ(2, samples_of("function tracer"));
	EXPECT_EQ(1, samples_of("bpf_prog_0123456789abcdef_a"));
	EXPECT_EQ(1, profile.groups[GROUP_UNKNOWN].samples);
	load(GENERATED SYMBOL("0x1", "bpf_trampoline_3"));
	EXPECT_EQ(1, samples_of("bpf_trampoline_3"));
}

static void a_tracer_owns_what_it_calls_but_not_what_interrupts_it(void)
{
	EXPECT_BLAME(0x45, "function tracer",
		     GRAPH FRAME("045") FRAME("0c4") FRAME("015"));
	EXPECT_BLAME(0xe0, "function tracer", GRAPH FRAME("0e0") FRAME("0c4"));
	EXPECT_BLAME(0xa0, "return thunk", GRAPH FRAME("0a0") FRAME("0c4"));
	EXPECT_BLAME(0x45, "kernel",
		     GRAPH FRAME("045") FRAME("104") FRAME("0c4"));
	EXPECT_BLAME(0x45, "kernel", GRAPH FRAME("045") FRAME("144"));
}

static void stacks_fold_with_a_frame_for_the_cause(void)
{
	struct stack_tree tree;
	char *text;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	load("a;1 K \033 7 K 1.000000: 10 cycles:P: \n" FRAME("042") FRAME(
		"01d") "\t          401000 f(int) (x) (/bin/a (deleted))\n\t            1000 [unknown] (/lib/libc.so.6)\n\n"
		       "  new\nline 7 K 1.000000: 10 cycles:P: ffffffff81000045 helper ([kernel.kallsyms])\n");
	stack_tree_of(&profile, &tree);
	print_folded(out, &tree);
	fclose(out);
	EXPECT_STR(
		"a:1 K \\x1b;[libc.so.6];f(int) (x);work_[k];helper_[k];[PTI]_[k] 1\nline;helper_[k] 1\n",
		text);
	stack_tree_free(&tree);
	free(text);
}

static void a_line_that_may_be_a_sample_is_not_passed_over(void)
{
	EXPECT_EQ(-1, make_profile(&profile,
				   TIMER("010") SAMPLE("unlisted", "010")));
	EXPECT(strstr(last_error(), "unlisted"));
}

static void more_samples_take_no_more_room(void)
{
	char *script;
	size_t size;
	FILE *out = open_memstream(&script, &size);

	for (int i = 0; i < 10000; i++)
		fprintf(out,
			"cat %d K %d.000000: %d cycles:P: \n" FRAME("045") FRAME(
				"01d") "cat 7 U 1.000000: 1 cycles:P: %x\n",
			i, i, i, i);
	fclose(out);
	load(script);
	EXPECT_EQ(20000, profile.event->count.samples);
	EXPECT_EQ(2, profile.bins.all.count);
	EXPECT_EQ(2, profile.leaves.all.count);
	EXPECT_EQ(4, profile.frames.all.count);
	free(script);
}

static void arm64_branches_are_decoded(void)
{
	static const struct {
		u32 word;
		int distance;
		enum flow flow;
	} cases[] = {
		{ 0x17ffffff, -4, FLOW_AWAY }, /* b */
		{ 0x94000002, 8, FLOW_ON }, /* bl */
		{ 0x54ffffc1, -8, FLOW_ON }, /* b.ne */
		{ 0xb4000060, 12, FLOW_ON }, /* cbz */
		{ 0x3707ffe0, -4, FLOW_ON }, /* tbnz */
		{ 0xd65f03c0, 0, FLOW_AWAY }, /* ret */
		{ 0xd63f0020, 0, FLOW_ON }, /* blr */
		{ 0xd4200080, 0, FLOW_TRAP }, /* brk */
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct step step = { .address = TEXT };

		arm64_profile_arch.decode((const u8 *)&cases[i].word, 4, &step);
		EXPECT_EQ(cases[i].distance ? TEXT + cases[i].distance : 0,
			  step.target);
		EXPECT_EQ(cases[i].flow, step.flow);
	}
	EXPECT_STR("KPTI",
		   rule_for_feature(arm64_profile_arch.rules,
				    "Kernel page table isolation (KPTI)")
			   ->name);
	EXPECT(!rule_for_feature(arm64_profile_arch.rules,
				 "no Kernel page table isolation (KPTI)"));
}

int main(void)
{
	static const struct test_case cases[] = {
		TEST_CASE(only_a_precise_counter_or_a_tracepoint_is_exact),
		TEST_CASE(a_precise_sample_counts_for_its_own_instruction),
		TEST_CASE(any_other_counts_for_the_one_before),
		TEST_CASE(it_stays_where_the_way_in_is_not_certain),
		TEST_CASE(a_feature_owns_the_code_that_it_no_longer_jumps_over),
		TEST_CASE(a_timer_stands_for_the_time_with_interrupts_off),
		TEST_CASE(the_padding_of_a_patch_is_no_probe),
		TEST_CASE(each_sample_has_one_cause),
		TEST_CASE(a_key_splits_its_samples_at_the_time_of_the_flip),
		TEST_CASE(the_way_in_is_that_of_the_samples_time),
		TEST_CASE(a_probe_that_has_gone_keeps_its_samples),
		TEST_CASE(generated_code_is_named_for_as_long_as_it_lives),
		TEST_CASE(
			a_tracer_owns_what_it_calls_but_not_what_interrupts_it),
		TEST_CASE(stacks_fold_with_a_frame_for_the_cause),
		TEST_CASE(a_line_that_may_be_a_sample_is_not_passed_over),
		TEST_CASE(more_samples_take_no_more_room),
		TEST_CASE(arm64_branches_are_decoded),
	};

	return RUN_CASES(cases);
}
