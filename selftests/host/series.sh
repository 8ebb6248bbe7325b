#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The releases that Debian offers only as images: their dumps, idle and traced, by state.
# Some come without modules too, so the guest has no root but its initramfs.
# With retbleed=stuff, 6.18 itself crashes as the function tracer starts.
# run: all @series Skylake-Server spectre_v2=retpoline
# run: all @series EPYC-Milan spec_rstack_overflow=safe-ret
# run: all @series Nehalem mitigations=off
# run: all 5.10 Nehalem mitigations=off
# run: all 5.10 Skylake-Server
# shellcheck source=../ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=../dump/initramfs.sh
. "$(dirname "$0")/../dump/initramfs.sh"

make_initramfs() {
	local module
	begin_initramfs series-init
	for module in "$KERNEL_ROOT/lib/modules/$RELEASE"/kernel/drivers/{net/dummy,block/loop}.ko*; do
		[[ ! -e $module ]] || zstd -qdcf <"$module" >"$INITRAMFS/$(basename "${module%.ko*}").ko"
	done
	pack_initramfs
}

# start_qemu CPU ARGUMENT...: the guest reads what is written to $KEYBOARD.
start_qemu() {
	mkfifo "$SOCKETS/keyboard"
	exec {KEYBOARD}<>"$SOCKETS/keyboard"
	boot_initramfs "${*:2}" -m 256M -cpu "$1" \
		-qmp "unix:$SOCKETS/qmp,server=on,wait=off" -gdb "unix:$SOCKETS/gdb,server=on,wait=off" \
		-serial stdio <&"$KEYBOARD" >"$DUMPS/console" 2>&1 &
	GUEST=$!
}

dump_when() {
	until grep -qs "^now $1" "$DUMPS/console"; do
		kill -0 "$GUEST" 2>/dev/null || die "the guest ended before it was $1: $(tail -n 40 "$DUMPS/console")"
		sleep 0.5
	done
	control stop
	control dump elf "$DUMPS/$1.dump"
}

take_dumps() {
	make_initramfs
	start_qemu "$@"
	dump_when idle
	grep linux_banner "$DUMPS/console" | tr -d '\r' >"$DUMPS/kallsyms"
	control cont
	echo >&"$KEYBOARD"
	dump_when traced
	dump_with_a_change
	kill "$GUEST"
}

# A constant, so that changing it harms nothing and lands in no patch site.
dump_with_a_change() {
	local changed
	changed=$(control physical "$(symbol linux_banner 3)")
	control flip "$changed"
	control dump elf "$DUMPS/changed.dump"
}

use_dumps take_dumps "$@"

# No state confirms a function pointer, resctrl's cut string, or a run-time constant
# whose variable is local, or was removed by the compiler.
expect_clean_by_state() {
	expect_status 0 check "$DUMPS/$1.dump" --json --diff --only runtime-const
	expect_jq '[]' '[.sites[] | select(.checked == "form").detail | select(test("_cache$|USER_PTR_MAX|^__futex_queues$") | not)]'
	expect_status 0 check "$DUMPS/$1.dump" --json
	expect_jq '[]' '.unchecked[:5]'
	expect_jq '[]' '.summary.mechanisms | map_values(.by_form // 0 | select(. > 0)) |
		keys - ["pointer", "boot-leftover", "runtime-const"]'
	jq -c '.summary.mechanisms | map_values(.sites)' stdout
}

test_idle() {
	expect_clean_by_state idle
}

test_traced() {
	expect_clean_by_state traced
	expect_jq true '.summary.mechanisms.kprobe.sites == 2'
}

test_hooks() {
	local multi='"kprobe-multi vfs_rename /multi",'
	[[ $KERNEL != 5.10 ]] || multi=''
	expect_status 0 check "$DUMPS/traced.dump" --json --list hooks
	expect_jq '["fexit security_inode_mknod /exit",'"$multi"'"raw-tracepoint module_load /raw"]' \
		'[.hooks[] | select(.program) | "\(.kind) \(.target) \(.owner | ltrimstr("pin "))"] | sort'
	expect_jq '["ftrace","kprobe","tracepoint"]' '[.hooks[] | select(.owner | startswith("tracefs")).kind] | unique'
}

test_a_changed_byte_is_found() {
	expect_one_change "$DUMPS/changed.dump" "$(symbol linux_banner 3)"
}

run_tests
