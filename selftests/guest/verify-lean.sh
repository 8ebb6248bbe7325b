#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# No false alarm under tracing without CONFIG_KALLSYMS_ALL. There, only root reads, and
# the kernel's variables are not served, so verify-tracing.sh asks too much.
# run: all @lean
# shellcheck source=../ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=../verify.sh
. "$(dirname "$0")/../verify.sh"

test_keys() {
	load_module
	insmod "$TEST_MODULES/vp_sample.ko"
	echo 1 >"$TRACING/events/kmem/kmem_cache_free/enable"
	echo 1 >/sys/module/vp_sample/parameters/flip
	expect_clean --diff --only jump-label
	CHECKED=form expect_site kmem_cache_free jump-label ''
	CHECKED='\S+' expect_site vp_sample_work jump-label ''
	echo 0 >"$TRACING/events/enable"
}

test_function_tracer_on_everything() {
	set_tracer function
	expect_clean --diff --only ftrace kmem_cache_free
	expect_site kmem_cache_free ftrace on
	expect_clean
	set_tracer nop
}

test_function_graph() {
	set_tracer function_graph 'vfs_* vp_sample_work'
	expect_clean --diff --only ftrace vfs_read
	expect_site vfs_read ftrace on
	expect_clean
	set_tracer nop
}

test_kprobes_of_each_kind() {
	add_probe 'p vfs_read'
	add_probe 'r vfs_mkdir'
	add_probe "p vfs_unlink+$(probe_offset vfs_unlink)"
	add_probe "p vp_sample:vp_sample_get+$(probe_offset vp_sample_get)"
	expect_clean --diff --only kprobe
	for function in vfs_read vfs_mkdir vfs_unlink vp_sample_get; do
		expect_site "$function" kprobe 'k(ret)?probe'
	done
	remove_probes
}

# In a module, since vp_poke cannot look up the huge pages of 5.10's image on arm64.
test_foreign_code_is_found() {
	poke $(($(address_of vp_sample_negate) + 8)) f4f4
	expect_status 1 verify --json
	expect_jq vp_sample_negate '.sites[].symbol'
}

run_tests
