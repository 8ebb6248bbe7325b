#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# vmlinux-profile records, and no ending loses the recording. host/profile.sh has the reports.
# run: all @ends
# shellcheck source=../ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=../verify.sh
. "$(dirname "$0")/../verify.sh"
# shellcheck source=../profile/guest.sh
. "$(dirname "$0")/../profile/guest.sh"

mapfile -t OPTIONS < <(module_folders)
OPTIONS+=(-e cpu-clock -F 499)

samples_in() {
	perf script -i "$1" -F period | wc -l
}

# Job control gives the job a process group, as a terminal's Ctrl-C finds it.
test_ctrl_c_ends_the_recording_and_root_needs_no_module() {
	kernel_has DEBUG_INFO_BTF || skip 'no BTF'
	[[ ! -e /proc/vmlinux ]]
	mkdir perf.data && record perf.data/data
	set -m
	vmlinux-profile --json "${OPTIONS[@]}" -- \
		sh -c "cat $SPIN; touch ready; exec sleep 1000" >stdout 2>stderr &
	wait_until test -e ready
	kill -INT -- -$!
	wait $!
	expect_no_match vmlinux-profile: stderr
	expect_jq "$(samples_in perf.data)" '[.causes[].samples] | add'
	expect_jq true 'any(.functions[]; .name == "vp_spin_loop" and .module == "vp_spin")'
	expect_jq true 'any(.sites[]; .detail == "vp_spin_key [vp_spin] is off")'
	expect_jq '[]' '[.causes[] | select(.group == "unknown")]'
	[[ -s perf.data.old/data ]]
}

test_without_text_pokes_a_change_gets_a_warning() {
	load_module
	chown 1001 . "$SPIN"
	expect_status 0 as_reader vmlinux-profile --annotate vp_spin_loop "${OPTIONS[@]}" -- \
		sh -c "cat $SPIN; echo 1 >$SPIN; exit 7"
	expect_match 'ended with status 7' stderr
	expect_match 'The code changed at [0-9]+ places? during the recording, first in vp_spin_loop' stderr
	expect_match '^ +[0-9]+ +[0-9.]+% [ *] ffff' stdout
	expect_match '\| on disk: (nop|xchg)' stdout
}

# The pause lets the kernel turn perf's key off, so that the recording turns it on.
test_perfs_own_key_gets_no_warning() {
	chown 1001 .
	sleep 2
	expect_status 0 as_reader vmlinux-profile "${OPTIONS[@]}" -- cat "$SPIN"
	expect_no_match 'The code changed' stderr
}

test_a_full_disk_leaves_the_recording() {
	mkdir small
	mount -t tmpfs -o size=4m,uid=1001 tmpfs small
	chown 1001 .
	expect_status 2 as_reader vmlinux-profile -o small/p "${OPTIONS[@]}" -- cat "$SPIN"
	expect_match 'No space left.*still in small/p' stderr
	chown 0 small/p
	(($(samples_in small/p) > 0))
	umount small
}

test_a_failure_of_perf_costs_no_earlier_recording() {
	local words
	record p && record p
	cksum p p.old >before
	for words in '--no-such-option -- true' '-- no-such-command'{,}; do
		# shellcheck disable=SC2086
		expect_status 2 vmlinux-profile -o p -e cpu-clock $words
		expect_match 'recorded nothing' stderr
	done
	cksum p* | cmp - before
	echo mine >p.old
	expect_status 2 vmlinux-profile -o p -- true
	expect_match 'p.old is not a recording' stderr
}

test_what_cannot_work_is_refused_before_the_command_runs() {
	chown 1001 .
	expect_status 2 vmlinux-profile --switch-output=1s -- touch ran
	expect_match 'switch-output=1s cannot work' stderr
	expect_status 2 vmlinux-profile --repeat 2 -- no-such-command
	expect_status 2 as_reader vmlinux-profile -a -- touch ran
	expect_match 'perf_event_paranoid=0' stderr
	echo 2 >/proc/sys/kernel/perf_event_paranoid
	trap 'echo 1 >/proc/sys/kernel/perf_event_paranoid' EXIT
	expect_status 2 as_reader vmlinux-profile -- touch ran
	expect_match 'perf_event_paranoid=1' stderr
	[[ ! -e ran && ! -e perf.data ]]
}

test_each_run_has_its_time() {
	expect_status 0 vmlinux-profile --json --repeat 3 "${OPTIONS[@]}" -- sh -c "echo >>runs; cat $SPIN; sleep 0.2"
	expect_equal 3 "$(wc -l <runs)"
	expect_jq '[true,true,true]' '[.runs[].elapsed > 0.2]'
	expect_jq true '.boot_options | test("console") | not'
}

test_without_a_command_it_records_until_ctrl_c() {
	set -m
	vmlinux-profile -a "${OPTIONS[@]}" >stdout 2>stderr &
	wait_until sh -c "ls -l /proc/\$(pgrep -nx perf)/fd 2>/dev/null | grep -q perf_event"
	sleep 3
	kill -INT -- -$!
	wait $!
	expect_match '^idle ' stdout
}

test_a_plain_recording_is_reported_and_left_alone() {
	perf record -q -o plain -e cpu-clock -F 99 --call-graph dwarf -- sh -c "read -r _ <$SPIN; :"
	cksum plain >before
	expect_status 0 vmlinux-profile plain --folded
	expect_equal "$(perf script -i plain -G -F period | wc -l)" "$(awk '{ sum += $NF } END { print sum }' stdout)"
	expect_match '^sh;.*__libc_start_main;.*read.*;vp_spin_loop_\[k\]' stdout
	cksum plain | cmp - before
	expect_no_match vmlinux-profile <(ls "${TMPDIR:-/tmp}")
}

echo 1 >/proc/sys/kernel/perf_event_paranoid
insmod "$TEST_MODULES/vp_spin.ko"
run_tests
