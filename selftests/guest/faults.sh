#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Every allocation, and every copy to user memory, fails in turn.
# run: all kasan --memory 1G
# shellcheck source=../ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=lib/leaks.sh
. "$(dirname "$0")/lib/leaks.sh"

TRACING=/sys/kernel/tracing

# By default, allocations that may sleep and those of one page are spared.
spare_nothing() {
	cd /sys/kernel/debug || exit
	echo N | tee fail{slab,_page_alloc}/ignore-gfp-wait fail_page_alloc/ignore-gfp-highmem
	echo 0 | tee fail{slab,_page_alloc,_usercopy}/verbose fail_page_alloc/min-order
}

# Each kmalloc() that fails leaves its stack in the trace. A trigger alone leaves the
# buffer at its boot size, which loses the earlier stacks.
trace_failures() {
	echo 4096 >"$TRACING/buffer_size_kb"
	echo 1 >"$TRACING/options/sym-offset"
	echo 'stacktrace if ptr == 0' >"$TRACING/events/kmem/kmalloc/trigger"
}

# The innermost frame of ours in each of those stacks.
failed_places() {
	awk '/<stack trace>/ { found = 0 } /\[vmlinux_proc\]$/ && !found++ { print $2 }' \
		"$TRACING/trace" | sort -u
}

# fail_each PLACES LEAST ARGUMENT...: so many of our allocations must fail, and at least
# so many runs of one sweep must end in ENOMEM. The kernel's own allocations differ from
# run to run and shift the count, so a sweep steps over some of ours and is repeated.
fail_each() {
	local runs out_of_memory places
	: >"$TRACING/trace"
	for _ in {1..20}; do
		fail-each "${@:3}" >result
		read -r runs out_of_memory <result
		places=$(failed_places | wc -l)
		echo "$3 ${4##*/}: $runs runs, $out_of_memory without memory, $places places so far"
		((places < $1 || out_of_memory < $2)) || return 0
	done
	failed_places
	return 1
}

test_kmemleak_notices_a_leak() {
	insmod "$TEST_MODULES/vp_churn_a.ko" leak=20
	rmmod vp_churn_a
	list_leaks >leaks
	expect_match 'comm "insmod"' leaks
}

# Six allocations for an open, and one for a read.
test_opening_and_reading() {
	insmod "$MODULE"
	fail_each 7 7 read /proc/vmlinux
	fail_each 7 7 read /proc/vmlinux.core
	rmmod vmlinux_proc
	expect_no_leak
}

# One allocation to follow the module, and five to find the new size of the files.
test_loading_another_module() {
	insmod "$MODULE"
	fail_each 6 1 load "$TEST_MODULES/vp_churn_a.ko"
	rmmod vmlinux_proc
	expect_no_leak
}

# The trace cannot name the places of a module that has gone, so one sweep is counted.
test_loading_the_module() {
	local runs out_of_memory
	strip --strip-debug -o vmlinux_proc.ko "$MODULE"
	fail-each load vmlinux_proc.ko >result
	read -r runs out_of_memory <result
	echo "$runs runs, $out_of_memory without memory"
	((out_of_memory >= 4))
	[[ ! -e /proc/vmlinux ]]
	expect_no_leak
}

(spare_nothing >/dev/null)
trace_failures
run_tests
