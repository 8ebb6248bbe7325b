// SPDX-License-Identifier: GPL-2.0-only
/* vmlinux-stat's accounting, against a simulated machine that knows the truth. */
#include "ktap.h"
#include "stat/ledger.h"

#define CPUS 3
#define THREADS 7
#define FUNCTIONS 2
#define MAX_DEPTH 6
#define PID 100

static struct totals totals[FUNCTIONS];
static struct ledger ledger;
static u64 now, counters[CPUS];

static void begin(enum scope scope)
{
	memset(totals, 0, sizeof(totals));
	ledger = (struct ledger){ .scope = scope,
				  .pid = PID,
				  .nr_events = 1,
				  .totals = totals,
				  .end = UINT64_MAX };
	ledger_begin(&ledger);
}

static void add(struct record record)
{
	record.time = ++now;
	record.pid = record.pid ?: PID;
	record.tid = record.tid ?: record.pid;
	record.counts[0] = counters[record.cpu];
	ledger_add(&ledger, &record);
}

#define ADD(what, ...) \
	add((struct record){ .kind = RECORD_##what, __VA_ARGS__ })

static void call_in(u32 pid, u64 count)
{
	ADD(ENTRY, .pid = pid);
	counters[0] += count;
	ADD(RETURN, .pid = pid);
}

struct machine {
	u32 order[THREADS]; /* the first CPUS are running */
	u32 depth[THREADS], stack[THREADS][MAX_DEPTH];
	u64 calls[FUNCTIONS], recursive[FUNCTIONS], counts[FUNCTIONS];
};

static bool is_inside(const struct machine *machine, u32 thread, u32 function)
{
	for (u32 i = 0; i < machine->depth[thread]; i++)
		if (machine->stack[thread][i] == function)
			return true;
	return false;
}

static void step(struct machine *machine, u64 *seed, bool may_call)
{
	u32 cpu = random_below(seed, CPUS), thread = machine->order[cpu];
	u32 action = random_below(seed, 3), *depth = &machine->depth[thread];
	u64 work = random_below(seed, 1000);
	struct record record = { .cpu = cpu, .tid = PID + thread };

	counters[cpu] += work;
	for (u32 function = 0; function < FUNCTIONS; function++)
		if (is_inside(machine, thread, function))
			machine->counts[function] += work;
	if (action == 0 && may_call && *depth < MAX_DEPTH) {
		record.kind = RECORD_ENTRY;
		record.function = random_below(seed, FUNCTIONS);
		record.frame = *depth;
		machine->calls[record.function]++;
		machine->recursive[record.function] +=
			is_inside(machine, thread, record.function);
		machine->stack[thread][(*depth)++] = record.function;
	} else if (action == 1 && *depth) {
		record.kind = RECORD_RETURN;
		record.frame = --*depth;
		record.function = machine->stack[thread][*depth];
	} else {
		u32 next = CPUS + random_below(seed, THREADS - CPUS);

		record.kind = RECORD_SWITCH;
		machine->order[cpu] = machine->order[next];
		machine->order[next] = thread;
	}
	add(record);
}

static void any_schedule_gives_the_true_counts(void)
{
	for (u64 round = 1; round <= 50; round++) {
		struct machine machine = { .order = { 0, 1, 2, 3, 4, 5, 6 } };
		u64 seed = round * 0x9e3779b97f4a7c15;

		begin(SCOPE_PROCESS);
		for (int i = 0; i < 4000; i++)
			step(&machine, &seed, i < 3000);
		ledger_end(&ledger);
		for (int i = 0; i < FUNCTIONS; i++) {
			EXPECT(machine.recursive[i] > 0);
			EXPECT_EQ(machine.calls[i], totals[i].calls);
			EXPECT_EQ(machine.recursive[i], totals[i].recursive);
			EXPECT_EQ(machine.counts[i], totals[i].sum.counts[0]);
		}
	}
}

static void calls_after_a_missed_return_are_not_recursive(void)
{
	begin(SCOPE_PROCESS);
	ADD(ENTRY, .frame = 8);
	counters[0] += 1000;
	call_in(PID, 5);
	ADD(ENTRY, .frame = 8);
	counters[0] += 2;
	ADD(RETURN, .frame = 8);
	ledger_end(&ledger);
	EXPECT_EQ(2, totals[0].calls);
	EXPECT_EQ(0, totals[0].recursive);
	EXPECT_EQ(1, totals[0].missed_returns);
	EXPECT_EQ(7, totals[0].sum.counts[0]);
}

static void a_missed_return_between_two_calls_counts_nothing_twice(void)
{
	begin(SCOPE_PROCESS);
	ADD(ENTRY, .frame = 16);
	ADD(ENTRY, .frame = 8);
	call_in(PID, 5);
	counters[0] += 2;
	ADD(RETURN, .frame = 16);
	ledger_end(&ledger);
	EXPECT_EQ(1, totals[0].missed_returns);
	EXPECT_EQ(7, totals[0].sum.counts[0]);
}

static void a_gap_spoils_only_calls_that_it_may_touch(void)
{
	begin(SCOPE_PROCESS);
	ADD(ENTRY, .tid = 1, .cpu = 0);
	ADD(SWITCH, .tid = 1, .cpu = 0);
	ADD(ENTRY, .tid = 2, .cpu = 0);
	ADD(ENTRY, .tid = 3, .cpu = 1);
	ADD(GAP, .cpu = 1, .until = now + 2);
	ADD(RETURN, .tid = 3, .cpu = 1);
	counters[0] += 5;
	ADD(RETURN, .tid = 2, .cpu = 0);
	ADD(SWITCH, .tid = 2, .cpu = 0);
	ADD(RETURN, .tid = 1, .cpu = 0);
	ledger_end(&ledger);
	EXPECT_EQ(2, totals[0].discarded);
	EXPECT_EQ(1, totals[0].calls);
	EXPECT_EQ(5, totals[0].sum.counts[0]);
}

static void a_command_counts_from_exec_and_a_reused_pid_does_not(void)
{
	begin(SCOPE_COMMAND);
	call_in(PID, 1);
	ADD(EXEC, .pid = PID);
	call_in(PID, 2);
	ADD(FORK, .pid = 200, .parent = PID);
	call_in(200, 4);
	ADD(FORK, .pid = 200, .parent = 1);
	call_in(200, 8);
	ledger_end(&ledger);
	EXPECT_EQ(6, totals[0].sum.counts[0]);
}

static void calls_cut_by_either_end_are_told_apart(void)
{
	begin(SCOPE_PROCESS);
	ADD(RETURN, .tid = 1);
	ADD(ENTRY, .tid = 1);
	ADD(ENTRY, .tid = 2, .cpu = 1);
	ADD(EXIT, .tid = 2, .cpu = 1);
	ledger_end(&ledger);
	EXPECT_EQ(0, totals[0].calls);
	EXPECT_EQ(1, totals[0].unmatched_returns);
	EXPECT_EQ(1, totals[0].unfinished);
	EXPECT_EQ(1, totals[0].missed_returns);
}

static void percentiles_are_within_a_thirty_second(void)
{
	begin(SCOPE_PROCESS);
	for (u64 i = 1; i <= 1000; i++) {
		ADD(ENTRY);
		now += 1000 * i;
		ADD(RETURN);
	}
	ledger_end(&ledger);
	for (u64 percent = 1; percent <= 100; percent++)
		EXPECT(in_span(percentile_of(totals, percent),
			       percent * 10000 * 31 / 32,
			       percent * 10000 / 16 + 2));
}

static void a_death_ends_only_its_own_tasks_call(void)
{
	begin(SCOPE_PROCESS);
	ADD(ENTRY, .tid = PID + 1, .frame = 1);
	ADD(ENTRY, .tid = PID + 2, .frame = 2);
	ADD(DEATH, .tid = TID_RELEASED, .frame = 3);
	counters[0] += 5;
	ADD(DEATH, .tid = TID_RELEASED, .frame = 2);
	ledger_end(&ledger);
	EXPECT_EQ(1, totals->calls);
	EXPECT_EQ(5, totals->sum.counts[0]);
	EXPECT_EQ(1, totals->unfinished);
	EXPECT_EQ(0, totals->unmatched_returns);
}

int main(void)
{
	static const struct test_case cases[] = {
		TEST_CASE(any_schedule_gives_the_true_counts),
		TEST_CASE(calls_after_a_missed_return_are_not_recursive),
		TEST_CASE(
			a_missed_return_between_two_calls_counts_nothing_twice),
		TEST_CASE(a_gap_spoils_only_calls_that_it_may_touch),
		TEST_CASE(a_command_counts_from_exec_and_a_reused_pid_does_not),
		TEST_CASE(calls_cut_by_either_end_are_told_apart),
		TEST_CASE(percentiles_are_within_a_thirty_second),
		TEST_CASE(a_death_ends_only_its_own_tasks_call),
	};

	return RUN_CASES(cases);
}
