// SPDX-License-Identifier: GPL-2.0-only
/* Hardware breakpoints, and the programs that run when a counter or a timer overflows. */
#include <inttypes.h>
#include <linux/bpf.h>
#include <linux/perf_event.h>
#include <stdio.h>

#include "state/hook_records.h"

#define LONGEST_PMU_NAME 64
/* The owner of an event that the kernel has made for itself. */
#define TASK_TOMBSTONE UINT64_MAX

static void add_breakpoint(struct walk *walk, found_hooks *hooks, u64 event,
			   u64 program)
{
	u64 address = walk_field(walk, event, "perf_event.attr.bp_addr");
	bool in_kernel = address >> 63;
	struct hook_record record = {
		.kind = HOOK_BREAKPOINT,
		.handler =
			walk_field(walk, event, "perf_event.overflow_handler")
	};

	/* States below 0 are off. A debugger leaves such events behind. */
	if ((s32)walk_field(walk, event, "perf_event.state") < 0)
		return;
	if (program)
		set_program(walk, &record, program);
	else if (walk_field(walk, event, "perf_event.owner") != TASK_TOMBSTONE)
		record.perf_event = address;
	snprintf(record.target_name, sizeof(record.target_name), "%s",
		 in_kernel ? "kernel-memory" : "user-memory");
	add_hook(walk, hooks, record, &(node_list){ &address, in_kernel, 1 });
}

static void add_overflow_program(struct walk *walk, found_hooks *hooks,
				 u64 event, u64 program)
{
	u64 pmu = walk_field(walk, event, "perf_event.pmu");
	u64 own_name = walk_field(walk, pmu, "pmu.name");
	char name[LONGEST_PMU_NAME] = "";

	if (is_symbol(walk, pmu, "perf_cpu_clock")) {
		add_program_at(walk, hooks, HOOK_PERF_EVENT, program,
			       "cpu-clock");
		return;
	}
	if (own_name)
		walk_string(walk, own_name, name, sizeof(name));
	add_program_at(walk, hooks, HOOK_PERF_EVENT, program,
		       "%s/config=0x%" PRIx64 "/", *name ? name : "software",
		       walk_field(walk, event, "perf_event.attr.config"));
}

/* The programs on probes and tracepoints are found from those. */
static void add_event(struct walk *walk, found_hooks *hooks, u64 event)
{
	u64 program = kernel_has_member(walk, "perf_event.prog") ?
			      walk_field(walk, event, "perf_event.prog") :
			      0;

	if (walk_field(walk, event, "perf_event.attr.type") ==
	    PERF_TYPE_BREAKPOINT)
		add_breakpoint(walk, hooks, event, program);
	else if (program && walk_field(walk, program, "bpf_prog.type") ==
				    BPF_PROG_TYPE_PERF_EVENT)
		add_overflow_program(walk, hooks, event, program);
}

static void add_context(struct walk *walk, found_hooks *hooks, u64 context)
{
	node_list events = walk_list(
		walk,
		member_address(walk, context, "perf_event_context.event_list"),
		"perf_event.event_entry");

	vec_for_each(event, &events)
		add_event(walk, hooks, *event);
	vec_free(&events);
}

static void add_threads(struct walk *walk, u64 leader, const node_list *threads,
			void *hooks)
{
	(void)leader;
	vec_for_each(thread, threads) {
		node_list contexts = walk_member_pointers(
			walk, *thread, "task_struct.perf_event_ctxp");

		vec_for_each(context, &contexts)
			if (*context)
				add_context(walk, hooks, *context);
		vec_free(&contexts);
	}
}

/* Before Linux 6.2 each PMU has one, which it may share. These are per-CPU addresses. */
static node_list cpu_contexts(struct walk *walk)
{
	node_list pmus, contexts = {};

	if (!kernel_has_member(walk, "pmu.pmu_cpu_context")) {
		vec_push(&contexts,
			 walk_head(walk, "perf_cpu_context", "perf_fops"));
		return contexts;
	}
	pmus = walk_list(walk, walk_head(walk, "pmus", "perf_fops"),
			 "pmu.entry");
	vec_for_each(pmu, &pmus)
		vec_push(&contexts,
			 walk_field(walk, *pmu, "pmu.pmu_cpu_context"));
	vec_free(&pmus);
	vec_sort(&contexts, compare_keys);
	return contexts;
}

static void add_cpus(struct walk *walk, found_hooks *hooks)
{
	u64 table = walk_symbol(walk, "__per_cpu_offset");
	node_list contexts = cpu_contexts(walk), offsets = {};

	if (table)
		offsets = walk_pointers(walk, table,
					walk_variable(walk, "nr_cpu_ids",
						      sizeof(u32), 1));
	else
		vec_push(&offsets, 0);
	vec_for_each(context, &contexts)
		if (context == contexts.items || *context != context[-1])
			vec_for_each(offset, &offsets)
				add_context(
					walk, hooks,
					member_address(walk, *context + *offset,
						       "perf_cpu_context.ctx"));
	vec_free(&offsets);
	vec_free(&contexts);
}

void find_perf_events(struct walk *walk, found_hooks *hooks)
{
	size_t first = hooks->count;

	if (!walk_symbol(walk, "perf_fops"))
		return;
	add_cpus(walk, hooks);
	/* It counts the events of tasks, among others. Most machines have none. */
	if (walk_variable(walk, "perf_sched_count", sizeof(u32), 1))
		visit_processes(walk, walk->facts->live->running, add_threads,
				hooks);
	drop_twins(hooks, first);
}
