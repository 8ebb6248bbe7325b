#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# A module leaves in mid-run, and the kernel gives its memory to something else.
# run: all @x86
# run: all 6.12-arm64
# shellcheck source=../ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=../verify.sh
. "$(dirname "$0")/../verify.sh"

# Addresses are free again only once another module has left.
free_addresses() {
	modprobe dummy numdummies=0
	rmmod dummy
}

# replace_loop COMMAND [OPTION...]: the image comes through a pipe, which holds the run
# still once it has its source open. On one CPU, no other thread reads ahead meanwhile.
replace_loop() {
	taskset -pc 0 "$BASHPID" >/dev/null
	load_module
	modprobe loop
	chmod 755 .
	mkfifo -m 644 image
	verify --json --vmlinux "$PWD/image" "${@:2}" >stdout 2>stderr &
	{
		rmmod loop
		free_addresses
		"$1"
		cat "/boot/vmlinuz-$(uname -r)"
	} >image
	wait $! && status=0 || status=$?
	expect_no_alarm "$status" "unloaded|withheld${AS:+|^unconfirmed}"
}

trace_in_an_instance() {
	mkdir "$TRACING/instances/new"
	TRACING=$TRACING/instances/new set_tracer function vfs_symlink
}

load_hooks() {
	insmod "$TEST_MODULES/vp_hooks.ko"
}

remove_the_instance() {
	rmdir "$TRACING/instances/new"
	free_addresses
}

test_a_trampoline_there_is_no_alarm_to_the_console_user() {
	trap remove_the_instance EXIT
	AS=as_user replace_loop trace_in_an_instance
}

test_nor_to_root() {
	trap remove_the_instance EXIT
	replace_loop trace_in_an_instance
}

test_a_module_there_does_not_lend_its_hooks_to_the_old_one() {
	replace_loop load_hooks --list hooks
	expect_match kretprobe stdout
	expect_jq '[]' '[.hooks[] | select(tostring | test("\\bloop\\b"))]'
}

run_tests
