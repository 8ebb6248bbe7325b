#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# --compare across boots: like ones with different slides, and one with another mitigation.
# run: all 6.12
# shellcheck source=../ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=../capture.sh
. "$(dirname "$0")/../capture.sh"

idle_snapshot() {
	boot --cpu Skylake-Server --append "spectre_v2=retpoline $*" -- vmlinux-snapshot -o /out/snapshot
}

RECIPE=$(declare -f idle_snapshot)
capture saving idle_snapshot retbleed=stuff
STUFFED=$CAPTURE/snapshot
capture saving idle_snapshot retbleed=off nokaslr
UNSLID=$CAPTURE/snapshot
capture saving idle_snapshot retbleed=off
SLID=$CAPTURE/snapshot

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
