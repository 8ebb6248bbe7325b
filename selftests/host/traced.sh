#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# No false alarm, and the right name, for each way of patching a running kernel, from its
# dumps. guest/verify-tracing.sh checks the same live, which takes an emulator much longer.
# run: all @flavour
# run: all 5.10
# run: all 7.x-arm64
# run: all 6.1-arm64
# run: all clang
# shellcheck source=../ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=../verify.sh
. "$(dirname "$0")/../verify.sh"
# shellcheck source=../dump/host.sh
. "$(dirname "$0")/../dump/host.sh"

take_dumps() {
	local state
	start_guest --memory 512M -- selftests/dump/traced-in-guest
	for state in fresh graph probed everything planted; do
		await_guest "$state"
		control stop
		dump elf "$state"
		release_guest
	done
	wait "$GUEST"
}

use_dumps nothing take_dumps

# These take the place of the guest's. $STATE says which dump is checked.
verify() {
	check "$DUMPS/$STATE${AS:+.copy}" "$@"
}

kernel_has() {
	grep -q "^CONFIG_$1=y" "$KERNEL_ROOT/boot/config-$RELEASE"
}

test_each_state_is_clean_for_root_and_for_the_console_user() {
	STATE=probed expect_clean
	for STATE in fresh graph everything; do
		AS=as_user expect_clean
		expect_clean
		expect_jq '[0,0]' '[.summary.mechanisms | .ftrace, ."jump-label" | .by_form // 0]'
	done
}

test_keys_and_static_calls() {
	STATE=graph expect_clean --diff --only jump-label,static-call
	expect_flipped_keys
}

test_tracers() {
	STATE=graph expect_clean --diff --only ftrace 'vfs_*'
	expect_site vfs_read ftrace 'on: .*graph'
	STATE=everything expect_clean --diff --only ftrace kmem_cache_free vp_sample_work
	expect_site kmem_cache_free ftrace 'on: .*function'
	expect_site vp_sample_work ftrace 'on: .*function'
}

test_kprobes_bpf_and_a_live_patch() {
	STATE=probed expect_clean --diff --only kprobe,bpf,livepatch
	expect_site vfs_read kprobe kprobe
	expect_site vfs_mkdir kprobe kretprobe
	expect_site vfs_unlink kprobe "kprobe, $(kernel_has OPTPROBES && echo optimized || echo breakpoint)"
	! has_fentry || expect_site vfs_symlink bpf 'direct call to bpf_trampoline_'
	! kernel_has LIVEPATCH || expect_site version_proc_show livepatch 'replaced by vp_livepatch'
}

test_a_bpf_program_is_listed_once() {
	if ! kernel_has DEBUG_INFO_BTF; then
		expect_status 2 check "$DUMPS/probed" --list hooks
		expect_match 'the list is incomplete' stderr
		return
	fi
	STATE=probed expect_clean --list hooks
	expect_jq "$(if has_fentry; then echo fentry; fi)" \
		'[.hooks[] | select(.targets == ["vfs_symlink"]) | .kind] | join(" ")'
}

test_foreign_changes_are_found() {
	STATE=planted expect_planted_changes
}

run_tests
