#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Every allocation, and every copy to user memory, fails in turn.
# run: all kasan --memory 1G --timeout 3000
# shellcheck source=../ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=lib/leaks.sh
. "$(dirname "$0")/lib/leaks.sh"

# By default, allocations that may sleep and those of one page are spared.
spare_nothing() {
	cd /sys/kernel/debug || exit
	echo N | tee fail{slab,_page_alloc}/ignore-gfp-wait fail_page_alloc/ignore-gfp-highmem
	echo 0 | tee fail{slab,_page_alloc,_usercopy}/verbose fail_page_alloc/min-order
}

# fail_each LEAST ARGUMENT...: at least so many runs must end in ENOMEM.
fail_each() {
	local runs out_of_memory
	fail-each "${@:2}" >result
	read -r runs out_of_memory <result
	echo "$2 ${3##*/}: $runs runs, $out_of_memory without memory"
	((out_of_memory >= $1))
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
	fail_each 7 read /proc/vmlinux
	fail_each 7 read /proc/vmlinux.core
	rmmod vmlinux_proc
	expect_no_leak
}

test_loading_another_module() {
	insmod "$MODULE"
	fail_each 1 load "$TEST_MODULES/vp_churn_a.ko"
	rmmod vmlinux_proc
	expect_no_leak
}

test_loading_the_module() {
	strip --strip-debug -o vmlinux_proc.ko "$MODULE"
	fail_each 4 load vmlinux_proc.ko
	[[ ! -e /proc/vmlinux ]]
	expect_no_leak
}

(spare_nothing >/dev/null)
run_tests
