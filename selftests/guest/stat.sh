#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# vmlinux-stat against known counts.
# run: quick 6.1
# run: all @ends
# shellcheck source=../stat.sh
. "$(dirname "$0")/../stat.sh"

test_counts_calls_and_only_the_faults_inside() {
	count 0 $GETRESUID $GETPRIORITY -- sh -c 'stat-load faults 1000; stat-load calls 7; exit 3'
	expect_function '.calls == 1000 and .events["page-faults"].total == 3000'
	expect_function '.events["page-faults"].per_call == 3 and .probe == env.BEST_PROBE'
	expect_function '([.wall_ns.histogram[].calls] | add) == 1000'
	expect_function '.probe_cost_ns > 0 and .wall_ns.probe_share > 0'
	expect_json '.functions[1].calls == 7 and .command_status == 3 and .complete'
	expect_json 'if .pmu then .functions[0].events.cycles.total > 0
		else .unsupported_events[0] == "cycles" end'
}

test_follows_threads_and_children_and_no_stranger() {
	mkfifo go finished
	(read -r <go && stat-load faults 100 && echo >finished) &
	count 0 $GETRESUID -- sh -c 'echo >go; stat-load family 100; read line <finished'
	expect_function '.calls == 800 and .events["page-faults"].total == 2400'
}

test_100_sleepers_get_their_own_counts() {
	needs_more_than_kprobes
	count 0 $SEMOP -- stat-load sleepers 100
	expect_function '.calls == 100 and .missed_returns == 0 and .wall_ns.min >= 2e8'
	expect_function '.events["page-faults"].total == 100'
	expect_function '.events["context-switches"].total >= 100'
	# They share one CPU, and each sleeps through the same 200 ms.
	expect_json '.functions[0].events["task-clock"].total <= .elapsed_ns - 2e8'
}

test_sigkill_leaves_no_probe() {
	local before
	before=$(probes_in_kernel)
	vmlinux-stat $GETPRIORITY do_exit -- sh -c 'echo $$ >pid; exec sleep 1000' &
	wait_until test -s pid
	probes_in_kernel >during
	expect_match do_exit during
	expect_match $GETPRIORITY during
	kill -KILL $!
	wait_until probes_are "$before"
	kill "$(<pid)"
}

run_tests
