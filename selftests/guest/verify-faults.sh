#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# On a running kernel, no failed read ends in a pass that was not earned. A check makes
# thousands of reads, so the first from each distinct chain of calls fails in turn.
# run: all 6.12
# shellcheck source=../ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=../verify.sh
. "$(dirname "$0")/../verify.sh"
# shellcheck source=../faults.sh
. "$(dirname "$0")/../faults.sh"

FILES=('' "/lib/modules/$(uname -r)" "$TOP/build/$KERNEL")

test_through_the_module() {
	load_module
	insmod "$TEST_MODULES/vp_sample.ko"
	hook_things
	expect_same_verdict_or_none distinct verify '' "${FILES[@]}"
}

test_through_kcore_with_a_planted_change() {
	poke "$(address_of vp_sample_constant)" 21
	expect_never_a_pass distinct verify /proc/kcore "${FILES[@]}"
}

head -c 1 /dev/random >/dev/null
run_tests
