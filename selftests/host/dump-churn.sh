#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# A dump can catch a kernel in the middle of patching itself, or of loading a module.
# run: all @quick
# run: all 6.12-arm64
# shellcheck source=../ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=../dump/host.sh
. "$(dirname "$0")/../dump/host.sh"

COUNT=${COUNT:-30}

# --strict refuses every kernel that has arm64's hypervisor, which is never read.
lacks_only_the_hypervisor() {
	grep -q 'which --strict does not allow' "$1" &&
		[[ $(sed -n 's/^unchecked: .*: withheld: .*/withheld/p; /^unchecked: /p' "$1") == withheld ]]
}

# Only the dumps that do not pass are kept.
take_and_check_dumps() {
	local n status
	start_guest churn --memory 384M "$@"
	await_guest ready
	for ((n = 0; n < COUNT; n++)); do
		sleep "0.$((1 + n % 9))"
		control dump elf "$DUMPS/$n"
		status=0
		check "$DUMPS/$n" --strict >"$DUMPS/$n.report" 2>&1 || status=$?
		! { ((status == 2)) && lacks_only_the_hypervisor "$DUMPS/$n.report"; } || status=0
		((status)) || rm "$DUMPS/$n"
		echo "$status" >"$DUMPS/$n.status"
	done
	release_guest ready
	wait "$GUEST"
}

use_dumps take_and_check_dumps "$@"

test_no_dump_raises_a_false_alarm() {
	local n passed=0
	for ((n = 0; n < COUNT; n++)); do
		case $(<"$DUMPS/$n.status") in
		0) passed=$((passed + 1)) ;;
		2) expect_match 'was patching|was making or freeing code|may have been changing' "$DUMPS/$n.report" ;;
		*) fail "dump $n: $(tail "$DUMPS/$n.report")" ;;
		esac
	done
	echo "$passed of $COUNT passed; the rest were in mid-patch"
	((passed))
}

run_tests
