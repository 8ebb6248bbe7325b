#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The gdb extension's main uses. host/gdb-small-slide.sh runs this too.
# run: quick 6.1
# run: all @ends
# run: all 6.1 --userland bookworm-full
# shellcheck source=../gdb.sh
. "$(dirname "$0")/../gdb.sh"

test_root_gets_live_addresses_and_fresh_values() {
	local code='x/40i vp_sample_work' ticks='x/gd &jiffies_64'
	expect_live_kernel "$ticks" 'shell sleep 0.1' "$ticks" \
		"pipe $code | cat >off" "shell echo 1 >$FLIP" "pipe $code | cat >on"
	expect_match '"Linux"' out
	expect_equal 2 "$(grep '<jiffies' out | sort -u | wc -l)" "values of jiffies"
	expect_match '<vp_sample_work\+' off
	expect_match '<vp_sample_work\+' on
	expect_status 1 cmp off on
}

test_data_is_an_error_for_other_readers() {
	AS=("${READER[@]}")
	expect_live_kernel 'x/gx &jiffies_64' 'x/gx &kmalloc_caches'
	expect_match 'code and constants only' out
	expect_no_match '"Linux"' out
	expect_equal 3 "$(grep -c 'Cannot access memory' out)" "errors in: $(<out)"
}

set_up
[[ ! ${SLIDE:-} ]] || expect_equal $((0xffffffff81000000 + SLIDE)) $(($(address_of _text))) _text
run_tests
