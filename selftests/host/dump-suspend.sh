#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Dumps of a patched guest while it sleeps in RAM, and after it has resumed.
# run: all 6.1
# run: all 7.x
# shellcheck source=../ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=../dump/host.sh
. "$(dirname "$0")/../dump/host.sh"

is_asleep() {
	[[ $(control status) == suspended ]]
}

# start_awake CPUS
start_awake() {
	start_guest --memory 384M --cpu emulated --smp "$1" -- selftests/dump/in-guest suspend_to_ram
	await_guest awake
}

fall_asleep() {
	control type go
	wait_until is_asleep
}

# The second CPU is parked, and its registers are in the dump.
dump_asleep() {
	start_awake 2
	fall_asleep
	dump elf asleep
}

# One CPU: when an emulated guest wakes, a second one can run wild in the firmware and hang it.
dump_resumed() {
	start_awake 1
	dump elf awake
	fall_asleep
	control system_wakeup
	await_guest resumed
	dump elf resumed
	finish_guest
}

use_dumps nothing dump_asleep
ASLEEP=$DUMPS/asleep
use_dumps nothing dump_resumed

# expect_all_checked DUMP: leaves its JSON in ./stdout.
expect_all_checked() {
	expect_status 0 check "$1" --json --diff --only kprobe,livepatch,ftrace
	expect_jq '[]' '.unchecked[:5]'
	expect_jq true '.summary.mechanisms | .kprobe.sites == 2 and .livepatch.sites == 1'
}

test_after_the_resume_the_sites_are_those_from_before() {
	expect_equal 1 "$(<"$DUMPS/suspends")" suspends
	expect_all_checked "$DUMPS/awake"
	mv stdout before
	expect_all_checked "$DUMPS/resumed"
	expect_same_sites before
}

test_a_sleeping_kernel_passes() {
	expect_all_checked "$ASLEEP"
}

run_tests
