#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The module, or the reader's right to it, goes in mid-run. No pass may come of that.
# run: quick 6.12
# run: all 6.12-arm64
# shellcheck source=../ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=../verify.sh
. "$(dirname "$0")/../verify.sh"

# The image comes through a pipe, which holds the run still once it has its source open.
# On one CPU, no other thread reads the code meanwhile and finds the change.
test_a_module_that_goes_in_mid_run_takes_the_pass_with_it() {
	local tool status
	poke $(($(address_of vfs_dedupe_file_range) + 40)) f4f4
	taskset -pc 0 "$BASHPID" >/dev/null
	for tool in verify 'snapshot -o saved'; do
		load_module
		rm -f image
		mkfifo image
		# shellcheck disable=SC2086
		$tool --vmlinux image >stdout 2>stderr &
		{ rmmod vmlinux_proc && cat "/boot/vmlinuz-$(uname -r)"; } >image
		status=0 && wait $! || status=$?
		expect_equal 2 "$status" "the status of $tool"
		expect_match 'unloaded meanwhile' stderr
	done
	[[ ! -e saved ]]
}

test_code_that_was_read_ahead_is_no_pass_either() {
	load_module
	mkfifo image
	verify --vmlinux image >stdout 2>stderr &
	{ rmmod vmlinux_proc && cat "/boot/vmlinuz-$(uname -r)"; } >image
	status=0 && wait $! || status=$?
	((status == 1 || status == 2)) || fail "status $status"
}

test_access_that_ends_in_mid_run_does_too() {
	taskset -pc 0 "$BASHPID" >/dev/null
	load_module
	chmod 755 .
	mkfifo -m 644 image
	AS=as_user verify --vmlinux "$PWD/image" >stdout 2>stderr &
	{ echo none >/sys/module/vmlinux_proc/parameters/gid && cat "/boot/vmlinuz-$(uname -r)"; } >image
	status=0 && wait $! || status=$?
	expect_equal 2 "$status" status
	expect_match 'not logged in at the' stderr
}

run_tests
