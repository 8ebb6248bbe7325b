#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# A guest's snapshot and profile, opened on another machine: this one. Then, in the
# guest's next boot, what must be refused there.
# run: quick 6.12
# run: all 6.1
# shellcheck source=../ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=../capture.sh
. "$(dirname "$0")/../capture.sh"
# shellcheck source=../perf.sh
. "$(dirname "$0")/../perf.sh"

# in_guest FOLDER SCRIPT
in_guest() {
	boot --out "$1" -- bash -ec "
		. selftests/perf.sh
		insmod \$MODULE
		insmod \$TEST_MODULES/vp_spin.ko
		cd /out
		$2"
}

save_for_elsewhere() {
	# shellcheck disable=SC2016
	in_guest "$CAPTURE" 'echo 1 >$SPIN
		record perf.data
		cp perf.data bare.data
		vmlinux-snapshot --perf perf.data
		vmlinux-snapshot --module-dir $TEST_MODULES -o snapshot.elf
		verify-vmlinux --module-dir $TEST_MODULES --json --diff vp_spin >verdict.json
		disassemble kmem_cache_free >kernel
		disassemble vp_spin_loop >module'
}

RECIPE=$(declare -f in_guest save_for_elsewhere) capture checking save_for_elsewhere
OUT=$CAPTURE
use_the_guests_perf
HOME=$(mktemp -d)
trap 'rm -rf "$HOME"' EXIT

test_objdump_and_gdb_open_the_snapshot() {
	diff "$OUT/kernel" <(disassemble kmem_cache_free "$OUT/snapshot.elf")
	diff "$OUT/module" <(disassemble vp_spin_loop "$OUT/snapshot.elf")
	gdb -batch -nx "$OUT/snapshot.elf" -ex 'disassemble vp_spin_loop' >listing
	diff <(cut -d ' ' -f 1 "$OUT/module") <(grep -oP '^ +0x\K\w+' listing)
}

test_the_verdict_is_the_same() {
	gzip -1 <"$OUT/snapshot.elf" >'a snapshot.gz'
	expect_status 0 verify-vmlinux --live 'a snapshot.gz' --json --diff vp_spin \
		--vmlinux "$KERNEL_ROOT/boot/vmlinuz-$RELEASE" --module-dir "$TOP/build/$KERNEL/test-modules"
	expect_jq true 'any(.sites[]; .symbol == "vp_spin_loop" and .checked == "state" and (.detail | endswith("is on")))'
	diff <(jq -c '.sites[] | del(.file, .line, .source)' "$OUT/verdict.json") \
		<(jq -c '.sites[] | del(.file, .line, .source)' stdout)
}

test_perf_annotates_from_either() {
	expect_annotation kmem_cache_free "$OUT/kernel" -i "$OUT/perf.data"
	expect_annotation vp_spin_loop "$OUT/module" -i "$OUT/perf.data"
	expect_status 0 perf --buildid-dir /dev/null annotate --stdio -i "$OUT/bare.data" \
		--vmlinux "$OUT/snapshot.elf" -s kmem_cache_free
	expect_listing stdout "$OUT/kernel"
}

test_the_next_boot_does_not_pass_for_that_one() {
	mkdir next
	cp -r "$OUT/perf.data" next
	expect_status 2 in_guest next 'vmlinux-snapshot --perf perf.data'
	expect_match 'another boot' stdout
	diff -r "$OUT/perf.data" next/perf.data
}

run_tests
