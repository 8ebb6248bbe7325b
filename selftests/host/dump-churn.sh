#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# A dump can catch a kernel in the middle of patching itself, or of loading a module.
# run: all @ends
# shellcheck source=../ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=../dump/host.sh
. "$(dirname "$0")/../dump/host.sh"

RESTS=(keys-1 keys-0 traced loaded unloaded)
COUNT=12

packed_dump() {
	control dump elf "$DUMPS/$1"
	zstd -q1 --rm "$DUMPS/$1"
}

take_dumps() {
	local name n
	start_guest --memory 256M "$@" -- selftests/dump/in-guest churn
	for name in "${RESTS[@]}"; do
		await_guest "$name"
		packed_dump "$name"
		release_guest
	done
	await_guest busy
	control physical "$(symbol linux_banner 3)" >"$DUMPS/banner.physical"
	for ((n = 0; n < COUNT; n++)); do
		sleep "0.$((n % 4))"
		packed_dump "$n"
	done
	finish_guest
}

use_dumps nothing take_dumps "$@"

unpack() {
	zstd -qdf -o dump "$DUMPS/$1.zst"
}

# arm64's hypervisor is never read.
expect_all_checked() {
	expect_jq '[]' '[.unchecked[] | select(.reason | test("^withheld") | not)][:5]'
}

# So a verifier cannot pass the next case by calling every dump busy.
test_each_dump_between_two_steps_passes() {
	local name
	for name in "${RESTS[@]}"; do
		unpack "$name"
		expect_status 0 check dump --json
		expect_all_checked
	done
}

test_no_dump_raises_a_false_alarm_or_hides_a_change() {
	local n status passed=0
	for ((n = 0; n < COUNT; n++)); do
		unpack "$n"
		check dump --json >stdout 2>&1 && status=0 || status=$?
		case $status in
		0) passed=$((passed + 1)) ;;
		2) expect_match 'was patching|was making or freeing code|may have been changing' stdout ;;
		*) fail "dump $n: status $status: $(head -c 2000 stdout)" ;;
		esac
		remake --flip "$(<"$DUMPS/banner.physical")" dump changed
		expect_one_change changed "$(symbol linux_banner 3)"
	done
	echo "$passed of $COUNT passed; the rest were in mid-patch"
}

run_tests
