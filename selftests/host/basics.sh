#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The README's commands, who may read, no false alarm and no miss, all from one boot.
# run: all @basic usual
# run: all @lean usual
# run: own @all usual
# run: own @all unmitigated --append mitigations=off
# run: own @x86 stuffed --cpu Skylake-Server --append "retbleed=stuff spectre_v2=retpoline"
# skip: thinlto kcore_gives_the_same_sites
# skip: 5.10-arm64 kcore_gives_the_same_sites
# skip: 6.1-arm64-stock kcore_gives_the_same_sites
# shellcheck source=../ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=../capture.sh
. "$(dirname "$0")/../capture.sh"

basics() {
	boot --memory 1G "${@:2}" -- selftests/guest/lib/basics
}

RECIPE=$(declare -f basics) capture checking basics "$@"
SAMPLE=$CAPTURE

kernel_has() {
	grep -q "^CONFIG_$1=y" "$KERNEL_ROOT/boot/config-$RELEASE"
}

function_address() {
	awk '$3 == "kmem_cache_free" { print $1 }' "$SAMPLE/kallsyms"
}

# On disk, a traceable function starts with a call, or on arm64 with two NOPs.
LIVE_ENTRY='nopl|data16|mov\s+x9, x30'

test_objdump_shows_live_code() {
	expect_match "^$(function_address) <kmem_cache_free>:" "$SAMPLE/objdump"
	expect_match "$LIVE_ENTRY" <(grep -A 3 '<kmem_cache_free>:' "$SAMPLE/objdump")
	expect_match '^status 0' "$SAMPLE/objdump"
}

test_gdb_shows_live_code() {
	expect_match "<kmem_cache_free(\+[0-4])?>:\s+($LIVE_ENTRY)" "$SAMPLE/gdb"
	expect_match '^status 0' "$SAMPLE/gdb"
}

test_verify_vmlinux_explains_a_function() {
	expect_match '^@@ kmem_cache_free\S* @@ ' "$SAMPLE/verify"
	expect_match '^status 0' "$SAMPLE/verify"
}

# The console user, another user, and the first under kptr_restrict=2.
test_only_the_console_user_reads() {
	local console=read
	kernel_has KALLSYMS_ALL || console=EACCES
	expect_equal "$console EACCES EACCES" "$(xargs <"$SAMPLE/readers")"
}

test_nothing_is_unexplained() {
	expect_status 0 check "$SAMPLE/copy"
	expect_status 0 check "$SAMPLE/snapshot" --json
	jq -c '.summary.mechanisms | map_values(.sites)' stdout
	kernel_has KALLSYMS_ALL || expect_match 'withheld: constants.*KALLSYMS_ALL' stdout
	expect_jq '[]' '[.unchecked[] | select(.reason | test("^withheld") | not)][:5]'
}

test_kcore_gives_the_same_sites() {
	kernel_has PROC_KCORE || skip 'no CONFIG_PROC_KCORE'
	! grep -E 'could touch a hypervisor|needs CONFIG_KALLSYMS_ALL' "$SAMPLE/kcore" || skip 'refused, with the reason'
	kernel_has DEBUG_INFO_BTF || skip 'no BTF'
	expect_match '^status 0' "$SAMPLE/kcore"
	for source in snapshot kcore.snapshot; do
		check "$SAMPLE/$source" --json --diff --only alternative,kprobe,jump-label |
			jq -c '.sites[] | [.address, .mechanism, .detail]' >"$source"
	done
	expect_match kprobe snapshot
	diff snapshot kcore.snapshot | head
}

test_thousand_changes_are_found() {
	python3 -B "$TOP/selftests/host/plant.py" "$SAMPLE/snapshot" verify-vmlinux "${DISK[@]}"
}

run_tests
