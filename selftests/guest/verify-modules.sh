#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Every module of the kernel that will load.
# run: all @all --memory 3G
# run: all thinlto
# run: all kasan --memory 1G
# run: all no-vt
# shellcheck source=../ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=../verify.sh
. "$(dirname "$0")/../verify.sh"

# On arm64, its own exit function writes to read-only memory, and the kernel dies.
CANNOT_LEAVE=aegis128

test_all_modules_are_explained() {
	load_module
	modules_to_try "/lib/modules/$(uname -r)" >names
	xargs -n 50 -P 2 modprobe -qa <names || true
	echo "$(wc -l </proc/modules) of $(wc -l <names) modules loaded"
	(($(wc -l </proc/modules) > $(wc -l <names) / 2))
	expect_clean
	AS=as_user expect_clean
	compare-memory /proc/vmlinux /proc/kcore
}

modules_loaded_here() {
	sed '/^vmlinux_proc /,$d; s/ .*//' /proc/modules
}

# A module may leave its address behind in a function pointer.
test_modules_that_have_left_leave_nothing_unexplained() {
	local before left
	before=$(modules_loaded_here | wc -l)
	modules_loaded_here | grep -vx "$CANNOT_LEAVE" | xargs rmmod 2>/dev/null || true
	left=$(modules_loaded_here | wc -l)
	echo "$left of $before modules are left"
	((left < before / 2))
	expect_clean
}

run_tests
