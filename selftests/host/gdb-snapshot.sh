#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The gdb extension on a snapshot, away from the kernel that it was taken of.
# run: all @quick
# shellcheck source=../ktap.sh disable=SC2016
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=../sample.sh
. "$(dirname "$0")/../sample.sh"
use_sample usual

EXTENSION=$TOP/tools/gdb/vmlinux-proc.py

address_of() {
	awk -v name="$1" '$3 == name { print "0x" $1; exit }' "$SAMPLE/kallsyms"
}

# debug WORD... -- COMMAND...: into ./out.
debug() {
	local words=() command
	while [[ $1 != -- ]]; do words+=("$1") && shift; done
	for command in "${@:2}"; do words+=(-ex "$command"); done
	gdb -nx -batch "${words[@]}" >out 2>&1 || true
	expect_no_match 'Python|Traceback|internal' out
}

# On disk, vfs_read calls __fentry__; the sample has it traced.
expect_traced() {
	local target
	target=$(objdump --disassemble=vfs_read "$SAMPLE/snapshot" | awk '/\tcall/ && !found++ { print $(NF - 1) }')
	expect_match "<vfs_read(\+4)?>:.call +0x$target\b" out
	expect_no_match __fentry__ out
}

# gdb's file is where verify-vmlinux would not look, so the lines can only come from gdb.
test_bytes_are_the_snapshots_and_lines_the_vmlinuxs() {
	ln -s "$SAMPLE/snapshot" 'my "snapshot"'
	debug -iex "source $EXTENSION" "$DEBUG_VMLINUX" 'my "snapshot"' -- \
		'x/2i vfs_read' 'info line vfs_read' 'print jiffies_64' 'print/a 0' \
		'info line lo_ioctl' 'x/i loop_init' 'vmlinux-patches --at vfs_read+4'
	expect_traced
	expect_match "^Line [0-9]+ of \".*read_write.c\" starts at address $(address_of vfs_read) " out
	expect_match "^Cannot access memory at address $(address_of jiffies_64)" out
	expect_match '^\$1 = 0x0$' out
	expect_match "^Line [0-9]+ of \".*loop.c\" starts at address $(address_of lo_ioctl) " out
	expect_match '<loop_init>:.Cannot access memory' out
	expect_match 'vfs_read\+0x4: modified, ftrace: on' out
	expect_match '^  .*read_write.c:[0-9]+' out
}

test_the_disassembly_marks_what_the_verifier_lists() {
	debug -iex "source $EXTENSION" "$DEBUG_VMLINUX" "$SAMPLE/snapshot" -- 'vmlinux-disassemble /s vfs_read'
	expect_match '^ \* 0x\w+ <\+[04]>:.call ' out
	expect_match '^ +\| ftrace: on' out
	expect_match '^ +\| on disk: call \w+ <__fentry__>$' out
	expect_match read_write.c out
	expect_no_match meanwhile out
	check "$SAMPLE/snapshot" --diff vfs_read | sed -nE 's/^\+(ffff\w+):.*/0x\1/p' | sort -u >listed
	diff listed <(sed -nE 's/^ \* (0x\w+).*/\1/p' out | sort -u)
	# Without the kernel's file, a listing with no marks would pass for an unpatched one.
	debug -x "$EXTENSION" -c "$SAMPLE/snapshot" -- 'vmlinux-disassemble vfs_read'
	expect_match 'found no image' out
	expect_no_match 'Dump of' out
}

test_needs_no_vmlinux_and_believes_no_other() {
	debug -x "$EXTENSION" -c "$SAMPLE/snapshot" -- 'x/2i vfs_read'
	expect_traced
	debug /bin/true "$SAMPLE/snapshot" -x "$EXTENSION" -- 'x/2i vfs_read'
	expect_match "not the image of the snapshot's kernel" out
	expect_traced
}

test_a_modules_file_can_have_a_longer_name() {
	cp "$TOP/build/$KERNEL/test-modules/vp_sample.ko" vp-sample-current.ko
	debug -x "$EXTENSION" -c "$SAMPLE/copy" -- 'vmlinux-modules .'
	expect_match ' vp_sample +/.*/vp-sample-current.ko$' out
}

test_another_second_file_is_left_alone() {
	debug -iex "source $EXTENSION" /bin/true /bin/cat -- 'apropos vmlinux'
	expect_match 'is not a core dump' out
	expect_no_match vmlinux out
}

run_tests
