#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The build machine's verify-vmlinux on an arm64 kernel, in each form that it comes in.
# run: all @arm64
# shellcheck source=../ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=../sample.sh
. "$(dirname "$0")/../sample.sh"
use_sample usual

summary() {
	check "$SAMPLE/snapshot" --json "$@" | jq -c .summary
}

test_image_gzip_zboot_and_vmlinux_agree() {
	expected=$(summary)
	zcat -f "$VMLINUZ" >Image
	expect_equal ARMd "$(head -c 60 Image | tail -c 4)" magic
	gzip -k1 Image
	python3 "$TOP/selftests/host/rewrap.py" zboot Image.gz >vmlinuz.efi
	for file in Image Image.gz vmlinuz.efi "$DEBUG_VMLINUX"; do
		expect_equal "$expected" "$(summary --vmlinux "$file")" "$file"
	done
}

test_diff_shows_arm64_instructions() {
	check "$SAMPLE/snapshot" --diff vfs_read vfs_unlink >report
	expect_match '^\+.* mov x9, x30$' report
	expect_match '^\+.* bl .*<ftrace_(regs_)?caller>$' report
	expect_match '^\+.* brk #(0x)?4' report
}

run_tests
