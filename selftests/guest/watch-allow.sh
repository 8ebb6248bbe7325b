#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# --watch --allow judges what is gone again before any check.
# run: all 6.12
# run: all @ends
# shellcheck source=../ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=../verify.sh
. "$(dirname "$0")/../verify.sh"
# shellcheck source=lib/watch.sh
. "$(dirname "$0")/lib/watch.sh"

# watch_with RULE...
watch_with() {
	# A case that has failed leaves its watch behind.
	! watch_pid >/dev/null || stop_watch >/dev/null
	rm -rf "$WATCH"
	printf '%s\n' 'hook * * * kernel' "$@" >/run/allow
	start_watch --json --interval 3600 --allow /run/allow
	await '.verdict == "explained"'
}

# The watch is stopped meanwhile, so that no check can see any of it.
briefly() {
	kill -STOP "$(watch_pid)"
	load-bpf timer task leave
	perf stat -o /dev/null -e signal:signal_generate true
	sleep 1
	kill -CONT "$(watch_pid)"
	check_now
	check_now
}

test_a_brief_program_and_a_brief_tracepoint_give_3() {
	watch_with 'hook * * bpf:vp_other process:load-bpf' 'hook * sched_* * process:perf'
	briefly
	expect_jq '[["load-bpf","vp_timer"],["perf","signal_generate"]]' \
		-s 'map(select(.kind == "not-allowed") | [.process, .name]) | sort'
	expect_equal 3 "$(stop_watch)" status
}

test_with_their_rules_they_give_0() {
	watch_with 'hook perf-event cpu-clock bpf:vp_timer process:load-bpf' \
		'hook tracepoint signal_generate * process:perf'
	briefly
	expect_equal 0 "$(stop_watch)" "status after $(<stdout)"
}

PINNED=/run/pins/types/18 # of the type cgroup_sock_addr

# The programs are loaded and the tracepoint is on before the watch starts.
watch_beside_hooks() {
	if [[ ! -e $PINNED ]]; then
		mkdir /run/pins
		mount -t bpf bpf /run/pins
		mkdir /run/pins/types
		load-bpf /run/pins/types
		attach-bpf raw_tp signal_deliver /run/pins/first
	fi
	watch_with 'hook program * bpf:vp_type* pin:/types/*' 'hook raw-tracepoint signal_* bpf:vp_raw_tp pin:/first' "$@"
}

# None of these patches any code.
quietly() {
	kill -STOP "$(watch_pid)"
	load-bpf again "$PINNED" leave
	timeout 5 attach-uprobe /bin/true 0x44 -1 >/dev/null || true
	load-bpf breakpoint task leave
	insmod "$TEST_MODULES/vp_sample.ko"
	rmmod vp_sample
	modprobe dummy numdummies=0
	rmmod dummy
	perf stat -o /dev/null -e signal:signal_deliver true
	sleep 1
	kill -CONT "$(watch_pid)"
	check_now
	check_now
}

test_what_patches_nothing_is_judged_too() {
	watch_beside_hooks
	quietly
	expect_jq '["attach-uprobe uprobe","insmod vp_sample","load-bpf breakpoint","load-bpf vp_type18","perf signal_deliver"]' \
		-s 'map(select(.kind == "not-allowed") | "\(.process) \(.name)") | sort'
	expect_equal 3 "$(stop_watch)" status
	expect_no_match vmlinux_watch "$TRACING/kprobe_events"
}

test_with_their_rules_those_give_0_and_the_watch_needs_none() {
	watch_beside_hooks 'hook uprobe * * process:attach-uprobe' 'hook breakpoint * * process:load-bpf' \
		'hook cgroup * bpf:vp_type18 pin:*' 'module vp_sample' 'hook tracepoint signal_deliver * process:perf'
	quietly
	expect_status 0 verify --allow /run/allow
	expect_equal 0 "$(stop_watch)" "status after $(tail "$WATCH"/log)"
	rm -r /run/pins/{first,types}
}

test_feature_probes_take_few_lines() {
	watch_with 'hook * * * process:bpftrace'
	bpftrace -e 'kprobe:vfs_rmdir { @a++ } BEGIN { exit() }' &>/dev/null
	check_now
	expect_jq true -s 'any(.name == "feature probes") and (map(select(.kind == "bpf")) | length < 20)'
	expect_equal 0 "$(stop_watch)" "status after $(<stdout)"
}

test_a_mistake_in_a_list_that_is_read_again_leaves_the_old_one() {
	watch_with
	echo 'hook kprob * * *' >/run/allow
	kill -HUP "$(watch_pid)"
	wait_until grep -q 'the old allow-list stays in force: .*line 1' "$WATCH"/errors
	expect_equal 2 "$(stop_watch)" status
}

run_tests
