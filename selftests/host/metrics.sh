#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# --metrics and --metrics-file, the JSON's verdict and identity, and what --watch refuses.
# run: quick 6.12
# shellcheck source=../ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=../sample.sh
. "$(dirname "$0")/../sample.sh"
# shellcheck source=../fleet.sh
. "$(dirname "$0")/../fleet.sh"

use_sample usual

# metric SERIES [FILE]
metric() {
	SERIES="vmlinux_$1" awk '$1 == ENVIRON["SERIES"] { print $2 }' "${2:-metrics}"
}

# expect_verdict STATUS VERDICT FILE [OPTION...]: leaves the JSON in ./stdout, and ./metrics.
expect_verdict() {
	expect_status "$1" check "${@:3}" --json --metrics-file metrics
	expect_schema verify-vmlinux
	expect_jq "$2" .verdict
	expect_equal "vmlinux_verdict{verdict=\"$2\"} 1" "$(grep '^vmlinux_verdict.* 1$' metrics)"
}

test_a_pass_has_the_counts_of_the_json() {
	local began=$EPOCHSECONDS time
	expect_verdict 0 explained "$SAMPLE/snapshot" --list hooks
	jq -r '.summary.mechanisms | to_entries[] | "vmlinux_patched_sites{mechanism=\"\(.key)\"} \(.value.sites)"' stdout |
		diff - <(grep '^vmlinux_patched_sites.* [1-9]' metrics)
	jq -r '.hooks | group_by(.kind)[] | "vmlinux_hooks_by_kind{kind=\"\(.[0].kind)\"} \(length)"' stdout |
		diff - <(grep '^vmlinux_hooks_by_kind' metrics)
	expect_jq "$(metric hooks)" '.hooks | length'
	expect_equal 0 "$(metric unexplained_sites)"
	expect_equal 3 "$(metric 'tainted_modules{taint="out-of-tree"}')"
	expect_jq '["guest",true]' '[.host, (.boot_id | test("^[0-9a-f-]{36}$"))]'
	for time in "$(metric check_timestamp_seconds)" "$(date -d "$(jq -r .time stdout)" +%s)"; do
		((began - 1 <= time && time <= EPOCHSECONDS)) || fail "$time is not now"
	done
}

test_what_a_copy_does_not_tell_is_left_out() {
	expect_verdict 0 explained "$SAMPLE/copy"
	expect_jq '[null,null]' '[.host, .boot_id]'
	expect_no_match '^vmlinux_(hooks|tainted_modules|not_allowed)' metrics
	(($(metric form_checked_sites) > 0))
}

test_a_finding() {
	plant "$SAMPLE/snapshot" planted
	expect_verdict 1 unexplained planted
	expect_equal 1 "$(metric unexplained_sites)"
	for narrower in --at=vfs_read vfs_read --only=ftrace "--since=$SAMPLE/snapshot"; do
		expect_verdict 2 incomplete planted "$narrower"
		expect_match 'metrics describe the whole' stderr
	done
}

test_a_closed_pipe_or_a_lack_of_memory_leaves_no_old_pass() {
	plant "$SAMPLE/snapshot" planted
	expect_verdict 0 explained "$SAMPLE/snapshot"
	cp metrics pass
	check planted --diff --metrics-file metrics | head -n 1 >/dev/null || (($? == 141))
	expect_equal 1 "$(metric 'verdict{verdict="unexplained"}')"
	cp pass metrics
	(ulimit -v $((100 << 10)) && expect_status 2 check planted --metrics-file metrics)
	expect_match 'memory' stderr
	[[ ! -e metrics ]] || expect_equal 1 "$(metric 'verdict{verdict="incomplete"}')"
}

test_something_not_allowed() {
	echo 'hook * * * *' >list
	expect_verdict 3 not-allowed "$SAMPLE/snapshot" --allow list
	expect_equal 3 "$(metric not_allowed)"
}

test_a_failure_replaces_the_last_verdict() {
	local mistake
	for mistake in --vmlinux=missing --allow=missing --only=nothing; do
		verify-vmlinux --pid $$ --metrics >metrics
		expect_verdict 2 incomplete "$SAMPLE/snapshot" "$mistake"
		expect_no_match '^vmlinux_(unexplained_sites|kernel_info)' metrics
	done
	expect_status 2 check missing --metrics
	expect_equal 1 "$(metric 'verdict{verdict="incomplete"}' stdout)"
}

test_a_process() {
	expect_status 0 verify-vmlinux --pid $$ --json --metrics-file metrics
	expect_jq "[\"$(uname -n)\",\"$(</proc/sys/kernel/random/boot_id)\"]" '[.host, .boot_id]'
	expect_equal 0 "$(metric unexplained_sites)"
}

test_names_stay_text() {
	rename_release "$SAMPLE/snapshot" renamed
	expect_status 0 check renamed --metrics
	grep -qF 'vmlinux_kernel_info{release="\"} 1\\x0a\\\\x1b\\xff' stdout || fail "$(grep -a info stdout)"
	expect_no_match '^[^#v]' stdout
}

test_the_file_is_replaced_whole_and_readable() {
	mkdir folder
	echo '# HELP vmlinux_old' >folder/a.prom
	ln folder/a.prom open-elsewhere
	(umask 077 && expect_status 2 check missing --metrics-file folder/a.prom)
	expect_equal '# HELP vmlinux_old' "$(<open-elsewhere)"
	expect_equal 'a.prom 644' "$(find folder -type f -printf '%f %m')"
}

test_a_failed_write_takes_the_old_file_away() {
	mkdir folder
	echo '# HELP vmlinux_old' >folder/a.prom
	expect_status 2 strace -fo trace -e trace=fsync -e inject=fsync:error=ENOSPC \
		verify-vmlinux --pid $$ --metrics-file folder/a.prom
	expect_match 'cannot write the metrics to folder/a.prom: No space' stderr
	expect_equal '' "$(ls -A folder)"
}

test_only_a_regular_file_is_replaced() {
	local path
	echo kept >target
	ln -s target link
	mkfifo pipe
	for path in link pipe . missing/a.prom; do
		expect_status 2 verify-vmlinux --pid $$ --metrics-file "$path"
		expect_match "cannot write the metrics to $path: " stderr
	done
	[[ -L link && -p pipe && $(<target) == kept ]]
}

test_mistaken_options() {
	local options
	for options in '--metrics --json' '--metrics --diff' '--metrics --watch' '--metrics --learn' \
		'--watch vfs_read' '--watch --pid 1' '--watch --learn' '--watch --live -' '--interval 5' \
		'--watch --interval='{0,-1,1.5,5m,86401,}; do
		# shellcheck disable=SC2086
		expect_status 2 verify-vmlinux $options
		expect_match '--(metrics|watch|interval)' stderr
	done
	expect_status 2 check "$SAMPLE/copy" --watch
	expect_match 'nothing to watch' stderr
}

run_tests
