// SPDX-License-Identifier: GPL-2.0-only
/* Lists that are damaged, and bytes that nobody accounts for. */
#include "check/steps.h"
#include "made_lists.h"
#include "made_x86.h"

static struct live live = { .ops = &(struct live_ops){ .read = made_read },
			    .has_variables = true,
			    .has_heap = true };

static struct facts made_facts(void)
{
	static struct symbols symbols;
	static struct types *types;
	u32 size;
	const void *btf = btf__raw_data(made.btf, &size);

	vec_for_each(symbol, &made.symbols)
		symbols_add(&symbols, symbol->name, symbol->address, 0,
			    symbol->function);
	symbols_finish(&symbols);
	types = types_new(btf, size);
	live.path = "made";
	return (struct facts){ &live, &symbols, types };
}

/* Each length of a lead-in, and each length of the circle behind it. */
static void a_circle_is_found_within_a_few_rounds(void)
{
	struct facts facts;

	add_list_types();
	facts = made_facts();
	for (u64 count = 1; count < 40; count++)
		for (u64 back_to = 0; back_to < count; back_to++) {
			struct walk walk = { .facts = &facts };

			for (u64 i = 0; i < count; i++)
				set_word(HEAP + 8 * i,
					 HEAP + 8 * (i + 1 < count ? i + 1 :
								     back_to));
			EXPECT_EQ(0,
				  walk_chain(&walk, HEAP, "hlist_node.next", 0)
					  .count);
			EXPECT(walk.broken && walk.steps <= 3 * count);
		}
}

static void expect_no_list(enum state_list list, const char *reason)
{
	struct facts facts = made_facts();
	struct state *state = state_open(&live);

	state_learn(state, facts.symbols, facts.types);
	EXPECT(!state_records(state, list));
	EXPECT(live.failure && strstr(live.failure, reason));
	state_close(state);
}

static void a_list_that_leads_nowhere_fails_the_source(void)
{
	start_6_12();
	add_lists(SITE);
	set_word(add_kprobe(SITE, 0), 0xdead000000000100);
	expect_no_list(LIST_KPROBES, "list of kprobes in made is damaged");
}

static void an_absurd_count_is_not_believed(void)
{
	start_6_12();
	add_lists(SITE);
	set_word(lists.page + 16, 0x7fffffff);
	expect_no_list(LIST_FTRACE, "is damaged");
}

static void a_missing_member_is_named(void)
{
	start_6_12();
	add_lists(SITE);
	add_variable("klp_mutex", 0);
	add_variable("klp_patches", 0);
	expect_no_list(LIST_LIVEPATCHES, "does not know (no klp_patch.list)");
}

static void a_list_that_must_exist_is_never_taken_for_empty(void)
{
	start_6_12();
	add_lists(SITE);
	add_variable("klp_mutex", 0);
	expect_no_list(LIST_LIVEPATCHES, "does not know (no klp_patches)");
}

static void a_head_is_told_from_its_duplicates(void)
{
	struct facts facts;
	u64 head;

	start_6_12();
	add_variable("modules.llvm.1", 0);
	add_variable("between", 0);
	head = add_variable("modules.llvm.2", 0);
	add_variable("module_mutex", 0);
	facts = made_facts();
	EXPECT_EQ(head, walk_head(&(struct walk){ .facts = &facts }, "modules",
				  "module_mutex"));
}

static void a_byte_in_no_area_and_no_gap_forbids_a_pass(void)
{
	struct object *object = object_new(NULL);
	struct verdict verdict = {};

	vec_push(&verdict.objects, object);
	vec_push(&object->due, (struct vp_range){ TEXT, 0x300 });
	object_add_zeros(object, TEXT, 0x300);
	object_add_area(object, TEXT, blob_new(0x100), true);
	object_add_area(object, TEXT + 0x200, blob_new(0x100), true);
	verdict_add_gap(&verdict, object,
			(struct vp_range){ TEXT + 0x100, 0xff }, GAP_WITHHELD,
			"withheld");
	account_for_every_byte(&verdict);
	EXPECT_EQ(2, verdict.gaps.count);
	EXPECT_EQ(TEXT + 0x1ff, verdict_failure(&verdict)->range.start);
	EXPECT_EQ(1, verdict_failure(&verdict)->range.size);
	verdict_free(&verdict);
}

/* The breakpoint is the first step of every change to a running kernel's code. */
static void a_site_in_flux_is_neither_found_nor_passed(void)
{
	struct check check = { .verdict = &made.verdict,
			       .live = &live,
			       .arch = &x86_arch,
			       .state = state_open(NULL) };
	const struct vp_range parts[] = { { TEXT, 0x1000 },
					  { RODATA, 0x1000 } };
	struct object *kernel;

	in_memory(SITE, "cc");
	in_memory(FUNCTION, "f4 f4");
	kernel = made_object(NULL, TEXT, parts);
	report_unexplained(&check, kernel, true);
	EXPECT_EQ(UNCONFIRMED, made_site(SITE, 1, true)->checked);
	EXPECT_EQ(BY_STATE, made_site(FUNCTION, 1, true)->checked);
	EXPECT(verdict_failure(&made.verdict));
	forget_lists(&check);
	state_close(check.state);
}

static void a_snapshot_holds_each_declared_variable_unasked(void)
{
	struct state *state = state_open(&live), *saved;
	struct live snapshot = {};
	struct facts facts;
	u64 value;

	start_6_12();
	add_variable("cfi_seed", 0x1234);
	add_variable("not_declared", 1);
	facts = made_facts();
	state_learn(state, facts.symbols, facts.types);
	state_read_declared(state);
	snapshot.saved_state = state_save(state);
	saved = state_open(&snapshot);
	state_learn(saved, facts.symbols, NULL);
	EXPECT(state_variable(saved, "cfi_seed", &value));
	EXPECT_EQ(0x1234, value);
	EXPECT(!state_read(saved, symbol_address(facts.symbols, "not_declared"),
			   4, &value));
	state_close(state);
	state_close(saved);
	live_close(&snapshot);
}

static void a_retry_ends_unless_its_pauses_are_excused(void)
{
	struct retry retry = { .first_us = 250, .limit_ms = 1 };

	EXPECT(retry_pause(&retry) && retry_pause(&retry) &&
	       retry_pause(&retry));
	EXPECT(!retry_pause(&retry) && retry_ran_out(&retry));
	retry_excuse(&retry);
	EXPECT(retry_pause(&retry));
	retry.deadline = 1;
	retry_restart(&retry);
	EXPECT(!retry_pause(&retry) && !retry_ran_out(&retry));
}

int main(void)
{
	static const struct test_case cases[] = {
		TEST_CASE(a_circle_is_found_within_a_few_rounds),
		TEST_CASE(a_list_that_leads_nowhere_fails_the_source),
		TEST_CASE(an_absurd_count_is_not_believed),
		TEST_CASE(a_missing_member_is_named),
		TEST_CASE(a_list_that_must_exist_is_never_taken_for_empty),
		TEST_CASE(a_snapshot_holds_each_declared_variable_unasked),
		TEST_CASE(a_retry_ends_unless_its_pauses_are_excused),
		TEST_CASE(a_head_is_told_from_its_duplicates),
		TEST_CASE(a_byte_in_no_area_and_no_gap_forbids_a_pass),
		TEST_CASE(a_site_in_flux_is_neither_found_nor_passed),
	};

	return RUN_CASES(cases);
}
