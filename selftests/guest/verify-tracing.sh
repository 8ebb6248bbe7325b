#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# No false alarm, and the right name, for each way of patching a running kernel.
# run: quick 6.12
# run: all @ends
# run: all thinlto
# run: all kasan --memory 1G
# run: all no-vt
# skip: 6.12-arm64 livepatch
# skip: thinlto bpf_fentry
# skip: kasan bpf_fentry
# skip: no-vt bpf_fentry
# shellcheck source=../ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=../verify.sh
. "$(dirname "$0")/../verify.sh"

# Clang's build turns ftrace's calls into NOPs before it boots. arm64 readies an
# instruction, and where it has call ops, a pointer too.
changes_for_each_function() {
	if kernel_has FTRACE_MCOUNT_USE_OBJTOOL; then
		echo 0
	elif kernel_has DYNAMIC_FTRACE_WITH_CALL_OPS; then
		echo 2
	else
		echo 1
	fi
}

is_at_least() {
	printf '%s\n' "$1" "$(uname -r)" | sort -CV
}

# These callbacks of arm64 keep no state. Before Linux 6.7, only the hypervisor's code has any.
stateless_callbacks() {
	[[ $DEB_ARCH == arm64 ]] || return 0
	! is_at_least 6.7 || echo -n '"kvm_compute_final_ctr_el0"'
	! is_at_least 6.19 || echo -n ',"kvm_compute_ich_hcr_trap_bits"'
}

test_fresh_boot() {
	load_module
	insmod "$TEST_MODULES/vp_sample.ko"
	expect_clean
	expect_jq $(($(wc -l <"$TRACING/available_filter_functions") * $(changes_for_each_function))) \
		'.summary.mechanisms.ftrace.sites // 0'
	expect_jq '[0,0]' '[.summary.mechanisms | .ftrace, ."jump-label" | .by_form // 0]'
	expect_clean --diff --only alternative
	expect_jq "[$(stateless_callbacks)]" '[.sites[] | select(.checked != "state") | .detail] | unique'
	AS=as_user expect_clean
}

test_keys_and_static_calls() {
	flip_keys
	expect_clean --diff --only jump-label,static-call
	expect_flipped_keys
	AS=as_user expect_clean
	echo 0 >"$TRACING/events/enable"
}

test_function_tracer_on_everything() {
	set_tracer function
	expect_clean --diff --only ftrace kmem_cache_free vp_sample_work
	expect_site kmem_cache_free ftrace 'on: .*function'
	expect_site vp_sample_work ftrace 'on: .*function'
	expect_clean
	AS=as_user expect_clean
	AS=without_heap expect_clean
	set_tracer nop
}

# Many functions are called type_show, and the filter takes only some of them.
test_function_graph_and_namesakes() {
	set_tracer function_graph 'vfs_* vp_sample_work'
	grep -n '^type_show$' "$TRACING/available_filter_functions" | sed -n '2s/:.*//p' >>"$TRACING/set_ftrace_filter"
	expect_clean --diff --only ftrace 'vfs_*' type_show
	expect_site vfs_read ftrace 'on: .*graph'
	expect_equal 1 "$(grep -c '^type_show ftrace state on' sites)"
	expect_clean
	AS=as_user expect_clean
}

test_kprobes_of_each_kind() {
	add_probe 'p vfs_read'
	add_probe 'r vfs_mkdir'
	add_probe "p vp_sample:vp_sample_get+$(probe_offset vp_sample_get)"
	probe_prologue vfs_unlink
	if kernel_has OPTPROBES; then
		expect_clean --diff --only kprobe
		expect_site vfs_read kprobe 'kprobe, through ftrace'
		expect_site vfs_mkdir kprobe 'kretprobe, through ftrace'
		expect_site vfs_unlink kprobe 'kprobe, optimized'
		echo 0 >/proc/sys/debug/kprobes-optimization
	fi
	sysctl -q kernel.kptr_restrict=2
	expect_clean --diff --only kprobe
	sysctl -q kernel.kptr_restrict=0
	expect_site vfs_unlink kprobe 'kprobe, breakpoint'
	expect_site vp_sample_get kprobe 'kprobe, breakpoint'
	AS=as_user expect_status 2 verify
	expect_match 'vfs_unlink.*root can tell' stdout
	expect_match 'Use sudo to confirm' stderr
	remove_probes
	set_tracer nop
}

test_bpf_fentry() {
	has_fentry || skip 'no BTF, or no direct calls'
	with-fentry vfs_symlink sleep 1000 &
	holder=$!
	wait_until grep -q vfs_symlink "$TRACING/enabled_functions"
	expect_clean --diff --only bpf
	expect_site vfs_symlink bpf 'direct call to bpf_trampoline_'
	AS=as_user expect_clean
	kill "$holder"
}

test_livepatch() {
	kernel_has LIVEPATCH || skip 'no CONFIG_LIVEPATCH'
	insmod "$TEST_MODULES/vp_livepatch.ko"
	wait_until grep -q patched /proc/version
	expect_clean --diff --only livepatch
	expect_site version_proc_show livepatch 'replaced by vp_livepatch'
	AS=as_user expect_clean
}

test_state_is_read_without_its_filesystems_mounted() {
	add_probe 'p vfs_read'
	add_probe "p vfs_unlink+$(probe_offset vfs_unlink)"
	umount -R /sys/kernel/debug "$TRACING"
	AS=without_heap expect_status 0 verify --json --diff --only kprobe
	expect_site vfs_unlink kprobe kprobe
	expect_clean --diff --only kprobe
	expect_site vfs_unlink kprobe kprobe
}

test_foreign_changes_in_the_running_kernel() {
	plant_changes
	expect_planted_changes
}

run_tests
