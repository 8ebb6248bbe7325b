#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# --compare across boots: like ones with different slides, and one with another mitigation.
# run: all 6.12
# shellcheck source=../ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=../sample.sh
. "$(dirname "$0")/../sample.sh"

take_sample() {
	"$VM/boot" --no-build --kernel "$KERNEL" --out "$SAMPLE" --cpu Skylake-Server "$@" -- \
		vmlinux-snapshot -o /out/snapshot
}

use_sample slid-stuffed --append 'retbleed=stuff spectre_v2=retpoline' && STUFFED=$SAMPLE/snapshot
use_sample unslid --append 'retbleed=off spectre_v2=retpoline nokaslr' && UNSLID=$SAMPLE/snapshot
use_sample slid --append 'retbleed=off spectre_v2=retpoline' && SLID=$SAMPLE/snapshot

test_like_boots_show_nothing() {
	expect_status 0 check "$SLID" --compare "$UNSLID" --json
	expect_jq '[]' .differences
	expect_jq true '.slide != "0x0"'
}

test_a_mitigation_shows_by_decision() {
	expect_status 1 check "$SLID" --compare "$STUFFED"
	cat stdout
	expect_match '^return: .* -> call_depth_return_thunk, [0-9]+,[0-9]{3} sites$' stdout
	expect_match '^feature call_depth: off -> on, ' stdout
	expect_no_match 'smaller' stdout
}

run_tests
