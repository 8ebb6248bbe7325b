#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Dumps of a guest with a module that unmaps pages of its own data, as LKRG does.
# run: all 6.12
# shellcheck source=../ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=../dump/host.sh
. "$(dirname "$0")/../dump/host.sh"

take_dumps() {
	start_guest --memory 256M -- selftests/dump/in-guest guard_pages
	await_guest guarded
	dump elf guarded
	release_guest
	await_guest hidden
	dump elf hidden
	finish_guest
}

use_dumps nothing take_dumps

test_a_page_without_function_pointers_is_not_missed() {
	expect_status 0 check "$DUMPS/guarded" --strict
}

test_one_with_a_function_pointer_is() {
	expect_status 2 check "$DUMPS/hidden" --json
	expect_jq '["vp_guard"]' '[.unchecked[] | select(.reason | test("function pointers")).module]'
}

run_tests
