#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# User code that was patched, that ran before the recording, or that is another user's.
# run: all 6.12
# shellcheck source=../ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=../profile/host.sh
. "$(dirname "$0")/../profile/host.sh"

capture checking user_profiles trixie usdt debugged clock running

test_a_usdt_probe_and_a_breakpoint_are_marked() {
	local marks='[.listings[].instructions[] | select(.mechanism) | "\(.mechanism): \(.detail)"] | unique | join(",")'
	report usdt --annotate hot::multiply
	expect_jq 'uprobe: USDT test:once' "$marks"
	report debugged --annotate hot::multiply
	expect_jq 'breakpoint: USDT test:once' "$marks"
}

test_the_vdso_is_listed() {
	report clock --annotate '*time'
	expect_jq true 'any(.listings[]; .module == "[vdso]" and .samples > 0 and (.instructions | length) > 2)'
}

test_a_running_jit_is_caught() {
	report running/attached --annotate 'first*'
	expect_jq true '.listings | max_by(.samples) | .samples > 100 and any(.instructions[]; .text | test("0x1357"))'
}

test_a_user_gets_only_their_own_processes() {
	expect_status 0 vmlinux-profile --json "$CAPTURE/running/all" --comm mine --annotate '*'
	expect_jq true 'any(.listings[].instructions[]; .text | test("0x1357"))'
	expect_status 0 vmlinux-profile --json "$CAPTURE/running/all" --comm theirs --annotate '*'
	expect_jq true '.samples > 100 and all(.listings[].instructions[]; .text | test("0x1357") | not)'
}

run_tests
