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

run_tests
