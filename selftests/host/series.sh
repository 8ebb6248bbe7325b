#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The releases that Debian offers only as images: their dumps, idle and traced, by state.
# Some come without modules too, so the guest has no root but its initramfs.
# run: all @series Skylake-Server retbleed=stuff spectre_v2=retpoline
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
}

dump_when() {
	await_guest "$1"
	control stop
	dump elf "$1.dump"
}

# take_dumps CPU ARGUMENT...: the changed byte is a constant's, so it harms nothing and
# lands in no patch site.
take_dumps() {
	make_initramfs
	# Those copy the call-depth code into an ftrace trampoline without relocating it, and
	# crash as soon as a traced function runs.
	[[ $KERNEL != 6.1[6-9] || $* != *retbleed=stuff* ]] || set -- "$@" vp_traced=vfs_mknod
	start_initramfs --memory 256M --cpu "$1" --append "${*:2}"
	dump_when idle
	grep -aoE '[0-9a-f]{16} . linux_banner' "$DUMPS/console.log" >"$DUMPS/kallsyms"
	release_guest
	dump_when traced
	control physical "$(symbol linux_banner 3)" >"$DUMPS/banner.physical"
	finish_guest
}

use_dumps nothing take_dumps "$@"

# No state confirms a function pointer, resctrl's cut string, or a run-time constant
# whose variable is local, or was removed by the compiler. Nor does it a call-depth pad,
# unless a listed call in its own file goes there.
expect_clean_by_state() {
	expect_status 0 check "$DUMPS/$1.dump" --json --diff --only call-depth
	expect_jq '[]' '[.sites[] | select(.checked == "form" and .detail != "counts a call")][:5]'
	called_pads_checked_by_form stdout >pads
	expect_no_match . pads
	expect_status 0 check "$DUMPS/$1.dump" --json --diff --only runtime-const
	expect_jq '[]' '[.sites[] | select(.checked == "form").detail | select(test("_cache$|USER_PTR_MAX|^__futex_queues$") | not)]'
	expect_status 0 check "$DUMPS/$1.dump" --json
	expect_jq '[]' '.unchecked[:5]'
	expect_jq '[]' '.summary.mechanisms | map_values(.by_form // 0 | select(. > 0)) |
		keys - ["pointer", "boot-leftover", "runtime-const", "call-depth"]'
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

test_the_log() {
	expect_status 0 check "$DUMPS/idle.dump" --dmesg
	expect_match "^\[    0\.000000\] Linux version ${RELEASE//+/.} " <(head -n 1 stdout)
	expect_match 'Run /init as init process$' stdout
}

test_a_changed_byte_is_found() {
	remake --flip "$(<"$DUMPS/banner.physical")" "$DUMPS/traced.dump" changed
	expect_one_change changed "$(symbol linux_banner 3)"
}

run_tests
