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

hunks_in() {
	sed -n '/^mechanism /,$p' "$1"
}

# A glob has the whole kernel replayed, and plain names only their own code.
test_a_few_functions_get_what_the_whole_check_gives_them() {
	local file names at some narrowed=0
	MECHANISMS=$(check "$SAMPLE/snapshot" --json | jq -r '.summary.mechanisms | keys | join(",")')
	mapfile -t names < <(check "$SAMPLE/snapshot" --json --diff |
		jq -r '.sites | map(select(.symbol // "" | test("^[a-z]\\w+$"))) | group_by([.mechanism, .module != null])[] |
			.[range(0; length; length / 40 | ceil)].symbol' |
		grep -vxFf <(awk '$2 !~ /[tT]/ || seen[$3]++ { sub(/\..*/, "", $3); print $3 }' "$SAMPLE/kallsyms") | sort -u)
	((${#names[@]} > 100))
	for ((at = 0; at < ${#names[@]}; at += 50)); do
		some=("${names[@]:at:50}")
		for file in "$SAMPLE"/{copy,snapshot}; do
			check "$file" --diff --only "$MECHANISMS" "${some[@]}" >few
			check "$file" --diff --only "$MECHANISMS" "${some[@]}" "[${some[0]::1}]${some[0]:1}" >whole
			diff <(hunks_in few) <(hunks_in whole)
		done
		# Only a whole check looks at function pointers. It also runs if a part cannot be settled alone.
		expect_match '^Left out: variables other than function pointers' whole
		! grep -qx 'Left out: variables.' few || ((++narrowed))
	done
	((narrowed * 100 >= ${#names[@]}))
}

run_tests
