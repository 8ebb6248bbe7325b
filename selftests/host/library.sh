#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The manual's program on lib/vmlinux.h gives the verdicts of verify-vmlinux.
# run: quick 6.12
# shellcheck source=../ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=../sample.sh
. "$(dirname "$0")/../sample.sh"
use_sample usual

test_the_manuals_program() {
	local folders=("$KERNEL_ROOT/lib/modules/$RELEASE" "$TOP/build/$KERNEL") libraries
	awk '/^```/ { inside = $0 == "```c"; next } inside' "$TOP/docs/architecture.md" >example.c
	expect_equal 10 "$(wc -l <example.c)" lines
	read -ra libraries < <(make -s -C "$TOP" -f tools/Makefile print-libs)
	cc -Wall -Werror -I"$TOP/lib" -pthread -o example example.c "$TOP/build/tools/libvmlinux.a" "${libraries[@]}"
	expect_status 0 ./example "$SAMPLE/snapshot" "$VMLINUZ" "${folders[@]}"
	expect_no_match . stdout
	cp "$SAMPLE/snapshot" changed
	python3 "$TOP/selftests/host/live_file.py" changed poke \
		"$(awk '$3 == "linux_banner" { print "0x" $1 }' "$SAMPLE/kallsyms")" 00
	expect_status 1 ./example changed "$VMLINUZ" "${folders[@]}"
	expect_equal 'linux_banner: not a patch site' "$(<stdout)"
	expect_status 2 ./example "$SAMPLE/snapshot" "$VMLINUZ" "${folders[0]}"
	expect_status 0 ./example "$SAMPLE/copy" "$VMLINUZ" "${folders[@]}"
	expect_status 2 ./example missing "$VMLINUZ"
}

run_tests
