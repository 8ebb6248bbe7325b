#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# `make demo` and `make shell`.
# run: quick 6.1
# shellcheck source=../ktap.sh
. "$(dirname "$0")/../ktap.sh"

TOP=$(realpath "$(dirname "$0")/../..")

test_demo_shows_the_four_commands() {
	expect_status 0 make -s -C "$TOP" demo KERNEL="$KERNEL"
	expect_match '^# insmod vmlinux_proc.ko$' stdout
	expect_match '^ffff[0-9a-f]+ <kmem_cache_free>:' stdout
	expect_match '^Dump of assembler code for function kmem_cache_free' stdout
	expect_match '^@@ kmem_cache_free.* ftrace: off' stdout
	expect_match '^unexplained +0 +0$' stdout
}

test_shell_takes_commands() {
	mkfifo keys
	TOP=$TOP script -qefc "make -s -C \"\$TOP\" shell KERNEL=$KERNEL" screen <keys >/dev/null &
	exec 3>keys
	wait_until grep -qas 'guest# ' screen
	echo 'insmod vmlinux_proc.ko && nm /proc/vmlinux | grep -w kmem_cache_free; exit' >&3
	wait $!
	expect_match 'ffff[0-9a-f]+ T kmem_cache_free' screen
}

run_tests
