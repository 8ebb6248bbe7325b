# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Judges what fail-each-read prints; its source says what that is.

# fail_each_read STATUS ARGUMENT...: the run without a fault has that status. Leaves ./runs.
fail_each_read() {
	local expected=$1
	shift
	"$TOP/build/tools/bin/fail-each-read" "$@" >runs 2>errors || fail "$(tail -n 3 errors)"
	expect_match "^0 $expected " <(tail -n 1 runs)
	expect_match '^[1-9][0-9]* 2 ' runs
	echo "$(($(cut -d ' ' -f 1 runs | uniq | wc -l) - 1)) reads failed in turn, giving: $(cut -d ' ' -f 2 runs | sort | uniq -c | xargs)"
}

# On a kernel with a planted change.
expect_never_a_pass() {
	fail_each_read 1 "$@"
	expect_no_match '^[0-9]+ 0 ' runs
}

# On a sound kernel, a failed read is no finding, and weakens no verdict unseen.
expect_same_verdict_or_none() {
	fail_each_read 0 "$@"
	local digest
	digest=$(tail -n 1 runs | cut -d ' ' -f 3)
	awk -v digest="$digest" '$2 != 2 && ($2 != 0 || $3 != digest)' runs >others
	expect_no_match . others
}
