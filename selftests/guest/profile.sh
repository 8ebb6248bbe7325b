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

echo 1 >/proc/sys/kernel/perf_event_paranoid
insmod "$TEST_MODULES/vp_spin.ko"
run_tests
