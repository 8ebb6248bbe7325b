#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# No miss: changes planted in a snapshot, checked on the build machine.
# run: quick 6.1 usual
# run: all 6.12 stuffed --cpu Skylake-Server --smp 1 --append "retbleed=stuff spectre_v2=retpoline"
# run: quick 6.12 usual
# run: all 7.x usual
# run: all @arm64 usual
# run: all clang usual
# shellcheck source=../ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=../sample.sh
. "$(dirname "$0")/../sample.sh"
use_sample "$@"

test_untouched_files_are_clean() {
	check "$SAMPLE/copy" >/dev/null
	check "$SAMPLE/snapshot" --json >report
	expect_equal '[]' "$(jq -c '[.unchecked[] | select(.reason | test("^withheld") | not)]' report)"
}

test_thousand_changes_are_found() {
	python3 -B "$TOP/selftests/host/plant.py" "$SAMPLE/snapshot" verify-vmlinux "${DISK[@]}"
}

# hunks FILE NAME...
hunks() {
	check "$1" --diff --only "$MECHANISMS" "${@:2}" | sed -n '/^mechanism /,$p'
}

# A glob has the whole kernel replayed, and plain names only their own code.
test_a_few_functions_get_what_the_whole_check_gives_them() {
	local file names
	MECHANISMS=$(check "$SAMPLE/snapshot" --json | jq -r '.summary.mechanisms | keys | join(",")')
	mapfile -t names < <(check "$SAMPLE/snapshot" --json --diff |
		jq -r '.sites | map(select(.symbol | test("^[a-z]\\w+$"))) | group_by([.mechanism, .module != null])[] |
			.[range(0; length; length / 40 | ceil)].symbol' |
		grep -vxFf <(awk '$2 !~ /[tT]/ || seen[$3]++ { sub(/\..*/, "", $3); print $3 }' "$SAMPLE/kallsyms") | sort -u)
	((${#names[@]} > 100))
	for file in "$SAMPLE"/{snapshot,copy}; do
		check "$file" "${names[@]}" >few
		check "$file" "${names[@]}" "[${names[0]::1}]${names[0]:1}" >whole
		expect_match '^Left out: variables\.$' few
		expect_match '^Left out: variables other than function pointers' whole
		diff <(hunks "$file" "${names[@]}") <(hunks "$file" "${names[@]}" "[${names[0]::1}]${names[0]:1}")
	done
}

run_tests
