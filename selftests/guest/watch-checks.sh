#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# --watch where only its full checks see patches: on arm64, and for a user.
# run: all 6.12-arm64
# run: all 6.12
# shellcheck source=../ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=../verify.sh
. "$(dirname "$0")/../verify.sh"
# shellcheck source=lib/watch.sh
. "$(dirname "$0")/lib/watch.sh"

[[ $DEB_ARCH == arm64 ]] || AS=as_user

test_it_says_that_patches_show_late() {
	load_module
	start_watch --json --interval 1
	await '.event == "verdict"'
	expect_jq '[false,true]' 'select(.event == "start") | [.pokes, (.text | test("Patches show only then"))]'
}

test_the_next_check_finds_a_key() {
	echo 1 >/proc/sys/kernel/sched_schedstats
	await '.name == "sched_schedstats"'
	expect_jq '["found","key","off","on"]' 'select(.name == "sched_schedstats") | [.event, .kind, .from, .to]'
}

test_the_next_check_finds_a_tracer() {
	set_tracer function vfs_rmdir
	await '.name == "ftrace" or .name == "vfs_rmdir" or (.name // "" | startswith("vfs_rmdir+"))'
}

# Only root can confirm where the tracer's call leads.
test_it_ends_with_its_worst_status() {
	expect_equal "$([[ ${AS:-} ]] && echo 2 || echo 0)" "$(stop_watch)" status
}

run_tests
