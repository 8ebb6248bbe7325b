#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# No copy: the memory that the module holds, by the kernel's own tracepoints.
# run: quick 6.1
# run: all @all
# shellcheck source=../ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=lib/footprint.sh
. "$(dirname "$0")/lib/footprint.sh"

# 100 bytes take a slab object of 128.
test_the_count_sees_a_known_leak() {
	start_counting
	counted insmod "$TEST_MODULES/vp_churn_a.ko" leak=20
	expect_equal $((20 * 128)) "$(bytes_held vp_churn_a)"
}

test_at_most_128_kib_with_100_modules() {
	make_copies 100
	for copy in vp_c*.ko; do insmod "$copy"; done
	start_counting
	counted insmod "$MODULE"
	loaded=$(bytes_held vmlinux_proc)
	counted dd if=/proc/vmlinux of=/dev/null bs=8M status=none
	expect_equal "$loaded" "$(bytes_held vmlinux_proc)" 'after reading'
	echo "$loaded bytes, with $(wc -l </proc/modules) modules"
	((loaded >= 32 << 10 && loaded <= 128 << 10))
}

test_at_most_64_kib_for_an_open_file() {
	start_counting
	counted eval 'exec 3</proc/vmlinux'
	open=$(bytes_held vmlinux_proc)
	counted eval 'exec 3<&-'
	expect_equal 0 "$(bytes_held vmlinux_proc)" 'after closing'
	echo "$open bytes"
	((open > 0 && open <= 64 << 10))
}

run_tests
