#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Files that we write: each replaces only its own kind, and none holds a secret.
# run: quick 6.12
# shellcheck source=../ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=../sample.sh
. "$(dirname "$0")/../sample.sh"
use_sample usual
use_the_guests_perf

make_profile() {
	cp "$SAMPLE/perf.data" profile
	vmlinux-snapshot "${DISK[@]}" "$@" --live "$SAMPLE/snapshot" --perf profile
}

write_snapshot() { vmlinux-snapshot "${DISK[@]}" --live "$SAMPLE/copy" -o "$1"; }
write_process() { vmlinux-snapshot --pid $$ -o "$1"; }
write_svg() { vmlinux-profile profile --svg "$1"; }
write_metrics() { verify-vmlinux --pid $$ --metrics-file "$1"; }
write_counts() { vmlinux-stat -o "$1" vfs_read -- true; }
write_mistake() { verify-vmlinux --no-such-option --metrics-file "$1"; }

test_nothing_of_another_kind_is_replaced() {
	local writer file files=(vmcore vmcore.gz notes program profile/{data,kcore_dir/{kcore,kallsyms}})
	make_profile
	printf 'KDUMP   %100s' '' | tee vmcore | gzip >vmcore.gz
	echo mine >notes
	cp "$TOP/build/tools/process/static" program
	cksum "${files[@]}" >before
	for writer in snapshot process svg metrics mistake counts; do
		for file in "${files[@]}"; do
			expect_status 2 "write_$writer" "$file"
			expect_match 'would be lost' stderr
		done
	done
	cksum "${files[@]}" | cmp - before
}

test_an_empty_file_and_its_own_kind_are() {
	local writer
	make_profile
	for writer in snapshot process svg metrics; do
		: >"$writer"
		expect_status 0 "write_$writer" "$writer"
		ln "$writer" first
		expect_status 0 "write_$writer" "$writer"
		[[ -s first && ! first -ef $writer ]] || fail "$writer was not replaced"
		rm first
	done
}

test_nor_is_an_input() {
	cp "$SAMPLE/copy" input
	: >list
	# shellcheck disable=SC2094
	expect_status 2 vmlinux-snapshot --live - -o input <input
	expect_match 'also an input' stderr
	expect_status 2 check "$SAMPLE/snapshot" --allow list --metrics-file list
	expect_match 'also an input' stderr
	[[ ! -s list ]]
}

test_an_initrd_is_neither_carried_nor_cached() {
	echo 'the key to the disk' >initrd
	objcopy -I binary -O elf64-x86-64 --rename-section .data=.linux --add-section .initrd=initrd \
		--set-section-flags .initrd=alloc,load,data "$VMLINUZ" sections.o
	objcopy --target efi-app-x86_64 -I elf64-x86-64 --change-section-address .initrd=0x4000000 sections.o unified.efi
	expect_match 'the key to the disk' unified.efi
	make_profile --vmlinux unified.efi
	expect_status 0 vmlinux-profile profile
	expect_no_match 'not marked' stderr
	expect_status 0 check "$SAMPLE/copy" --vmlinux unified.efi --cache cache
	cmp "$VMLINUZ" cache/*.vmlinuz
	expect_status 1 grep -r 'the key to the disk' profile
}

run_tests
