#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# arm64 under protected KVM, where a read of the hypervisor's memory is fatal.
# run: all @arm64 --qemu -machine --qemu virtualization=on --append kvm-arm.mode=protected
# shellcheck source=../ktap.sh
. "$(dirname "$0")/../ktap.sh"

address_of() {
	awk -v name="$1" '$3 == name { print "0x" $1; found = 1 } END { exit !found }' /proc/kallsyms
}

# expect_absent FIRST LAST: no segment has a byte of the pages between two symbols.
expect_absent() {
	local start end address size
	start=$(address_of "$1") end=$(address_of "$2")
	start=$((start & -$(getconf PAGESIZE)))
	readelf -lW /proc/vmlinux.core | awk '$1 == "LOAD" { print $3, $6 }' >segments
	expect_match 0x segments
	while read -r address size; do
		((address + size <= start || address >= end)) ||
			fail "the segment at $address reaches into $1..$2"
	done <segments
}

test_kvm_is_protected() {
	dmesg >log
	expect_match 'Protected [nh]VHE mode initialized successfully' log
	insmod "$MODULE"
}

test_hypervisor_memory_is_absent() {
	expect_absent __hyp_text_start __hyp_text_end
	expect_absent __hyp_rodata_start __hyp_rodata_end
	expect_absent __hyp_bss_start __hyp_bss_end
}

test_page_tables_are_absent() {
	expect_absent idmap_pg_dir __init_begin
}

test_every_byte_can_be_read() {
	local file
	for file in /proc/vmlinux{,.core}; do
		cp "$file" copy
		expect_equal "$(stat -c %s "$file")" "$(stat -c %s copy)" "size of $file"
		rm -f copy
	done
}

run_tests
