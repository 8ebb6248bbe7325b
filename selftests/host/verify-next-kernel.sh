#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# A kernel that patches in a way we do not know, made by rewriting the sites of a copy.
# run: quick 6.12
# shellcheck source=../ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=../sample.sh
. "$(dirname "$0")/../sample.sh"

use_sample usual

# rewrite MECHANISM COUNT (HEX | TARGET): so many of its sites in ./next, all for 0. With
# a TARGET they become jumps there. Leaves their addresses in ./sites.
rewrite() {
	cp "$SAMPLE/copy" next
	check next --json --diff --only "$1" vmlinux | jq -r '.sites[].address' >all-sites
	if (($2)); then head -n "$2" all-sites; else cat all-sites; fi >sites
	PYTHONPATH=$TOP/selftests/host python3 - "$3" <<-'END'
		import sys
		from live_file import LiveFile
		live, new = LiveFile("next"), sys.argv[1]
		for site in (int(line, 16) for line in open("sites")):
		    jump = new.startswith("0x") and (int(new, 16) - site - 5) % 2**32
		    live.write(site, b"\xe9" + jump.to_bytes(4, "little") if jump else bytes.fromhex(new))
		live.save("next")
	END
}

poke() {
	python3 "$TOP/selftests/host/live_file.py" next poke "$@"
}

address_of() {
	awk -v name="$1" '$3 == name { print "0x" $1; exit }' "$SAMPLE/kallsyms"
}

expect_doubt() {
	expect_status 2 check next
	expect_match '^unexplained +0 ' stdout
	expect_match "$(wc -l <sites) $1 sites .* Linux ${RELEASE/+/.} .* report .*--json" stderr
	(($(wc -l <stdout) < 60))
}

# expect_findings ADDRESS...
expect_findings() {
	expect_status 1 check next --json
	expect_jq "$(printf '%#x\n' "$@" | sort)" '.sites[].address'
}

test_a_new_filler_is_blamed_on_the_model() {
	rewrite return 0 c390909090
	expect_doubt return
}

test_a_new_thunk_is_too() {
	rewrite ftrace 0 "$(address_of vfs_read)"
	expect_doubt ftrace
}

test_a_planted_change_cannot_hide_among_them() {
	local odd stray=$(($(address_of linux_banner) + 3))
	rewrite return 0 c390909090
	odd=$(sed -n 1000p sites)
	poke "$odd" c39090f490
	poke "$stray" 21
	expect_findings "$odd" "$stray"
}

test_many_hooks_are_not_most() {
	rewrite ftrace 500 "$(address_of vfs_read)"
	expect_status 1 check next --json
	expect_jq 500 .summary.unexplained
}

test_branches_out_of_the_kernel_are_never_excused() {
	rewrite return 0 "$(address_of vp_sample_work)"
	expect_status 1 check next
}

run_tests
