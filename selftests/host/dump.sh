#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# QEMU's dumps of a patched guest, checked on the build machine. The kernel must have BTF.
# run: quick 6.12
# run: all 6.1 --cpu max --append pti=on
# run: all 7.x --cpu Skylake-Server --append "retbleed=stuff spectre_v2=retpoline"
# run: all 6.12-arm64
# shellcheck source=../ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=../dump/host.sh
. "$(dirname "$0")/../dump/host.sh"
# shellcheck source=../faults.sh
. "$(dirname "$0")/../faults.sh"

# A constant, so that changing it harms nothing and lands in no patch site.
changed_address() {
	symbol linux_banner 3
}

take_dumps() {
	local changed format
	start_guest --memory 640M "$@" -- selftests/dump/in-guest --patched read_each_source
	await_guest ready
	# The kernel lists these two only if it uses them.
	[[ $* != *'--cpu max'* ]] || expect_match ' la57' "$DUMPS/cpuinfo"
	[[ $* != *pti=on* ]] || expect_match ' pti' "$DUMPS/cpuinfo"
	control stop
	control physical "$(symbol vfs_mkdir)" >"$DUMPS/vfs_mkdir.physical"
	control physical "$(<"$DUMPS/dummy.text")" >"$DUMPS/dummy.text.physical"
	control physical "$(<"$DUMPS/dummy.module")" >"$DUMPS/dummy.module.physical"
	dump elf clean
	changed=$(control physical "$(changed_address)")
	control flip "$changed"
	for format in $(qemu_formats); do
		dump "$format" "$format"
	done
	control flip "$changed"
	finish_guest
}

# QEMU walks only x86's page tables.
qemu_formats() {
	echo elf kdump-zlib
	[[ $DEB_ARCH != amd64 ]] || echo elf-paging
}

use_dumps checking take_dumps "$@"

test_each_source_gives_the_same_sites() {
	local source
	cp "$DUMPS/kcore.json" stdout
	expect_same_sites "$DUMPS/module.json"
	for source in snapshot clean; do
		expect_status 0 check "$DUMPS/$source" --json --diff
		expect_same_sites "$DUMPS/module.json"
		expect_jq '[]' '[.unchecked[] | select(.reason | test("^withheld") | not)]'
	done
	jq -r '.sites[] | "\(.module) \(.mechanism) \(.checked)"' stdout | sort -u >kinds
	expect_match '^null kprobe state' kinds
	expect_match '^vp_sample ftrace state' kinds
	# One of arm64's callbacks keeps no state to check it by.
	expect_jq '[]' '[.sites[] | select(.checked == "form" and .mechanism != "runtime-const" and
		.detail != "kvm_compute_final_ctr_el0" and .detail != "counts a call")][:5]'
	# Nor does a pad, unless a listed call in its own file goes there.
	called_pads_checked_by_form stdout >pads
	expect_equal '' "$(head -n 5 pads)" 'called pads checked by form'
	# Nor does a run-time constant, if the compiler has removed its variable.
	jq -r '.sites[] | select(.checked == "form" and .mechanism == "runtime-const").detail' stdout >removed
	awk 'FILENAME == "removed" { removed[$0]; next } $3 in removed' removed "$DUMPS/kallsyms" >unconsulted
	expect_no_match . unconsulted
}

test_changed_byte_is_found_in_each_format() {
	local format
	for format in $(qemu_formats); do
		expect_one_change "$DUMPS/$format" "$(changed_address)"
	done
	makedumpfile -R rearranged <"$DUMPS/kdump-zlib"
	expect_one_change rearranged "$(changed_address)"
	remake --lime "$DUMPS/elf" lime
	expect_one_change lime "$(changed_address)"
	truncate -s +1M lime # as on a larger disk
	expect_one_change lime "$(changed_address)"
	printf '\377%.0s' {1..4} | dd of=rearranged bs=1 seek=8 conv=notrunc status=none # its version
	expect_one_change rearranged "$(changed_address)"
}

test_no_damage_hides_a_change() {
	# shellcheck source=../verdict.sh
	. "$TOP/selftests/verdict.sh"
	cp "$DUMPS/elf" elf
	makedumpfile -R compressed <"$DUMPS/kdump-zlib"
	MUTATIONS=30 survive_mutations elf
	MUTATIONS=30 survive_mutations compressed
}

test_dump_comes_through_a_pipe() {
	expect_one_change - "$(changed_address)" < <(cat "$DUMPS/elf")
}

test_cut_dump_gives_the_right_answer_or_none() {
	local format size status refused=0
	for format in elf kdump-zlib; do
		cp "$DUMPS/$format" cut
		for ((size = $(stat -c %s cut) - 1; size > 1000; size = size * 2 / 5)); do
			truncate -s "$size" cut
			check cut --json >report 2>&1 && status=0 || status=$?
			case $status in
			1) expect_equal "$(changed_address)" "$(jq -r '.sites[].address' report)" "$format at $size" ;;
			2) expect_match 'cut short' report && refused=$((refused + 1)) ;;
			*) fail "$format at $size: status $status" ;;
			esac
		done
	done
	((refused > 10))
}

test_lost_page_of_code_is_no_pass() {
	local page
	for page in vfs_mkdir dummy.text; do
		remake --without "$(<"$DUMPS/$page.physical")" "$DUMPS/clean" filtered
		expect_status 2 check filtered
		cat stdout stderr >said
		expect_match 'filtered' said
	done
}

# What remains of such a site cannot be replayed. The image is physically contiguous.
test_site_across_the_edge_of_a_lost_page_is_no_finding() {
	local site size from page
	jq -r '.sites[] | select(.module == null and .mechanism == "alternative") |
		"\(.address) \(.live | length / 2)"' "$DUMPS/module.json" >alternatives
	while read -r site size; do
		(((site & 4095) + size <= 4096)) || break
	done <alternatives
	from=$(($(<"$DUMPS/vfs_mkdir.physical") + ${site:?no site is on two pages} - $(symbol vfs_mkdir)))
	for page in $from $((from + size - 1)); do
		remake --without "$page" "$DUMPS/clean" filtered
		expect_status 2 check filtered
	done
}

test_lost_bytes_raise_no_false_alarm() {
	expect_same_verdict_or_none lost verify "$DUMPS/clean" "$VMLINUZ" \
		"$KERNEL_ROOT/lib/modules/$RELEASE" "$TOP/build/$KERNEL"
}

# The list's node follows a module's state, and is made to point to itself.
test_looping_list_of_modules_is_refused() {
	remake --write $(($(<"$DUMPS/dummy.module.physical") + 8)) \
		"$(printf '0x%x' $(($(<"$DUMPS/dummy.module") + 8)))" "$DUMPS/clean" looping
	expect_status 2 check looping
	cat stdout stderr >said
	expect_match 'list of modules|module list' said
}

# code_of FILE FUNCTION
code_of() {
	local objdump=objdump
	[[ $DEB_ARCH == amd64 ]] || objdump=$KERNEL_ROOT/toolchain/usr/bin/aarch64-linux-gnu-objdump
	"$objdump" --disassemble="$2" "$1" | sed -n "/<$2>:/,\$p" | grep -v '^Disassembly\|^$'
}

test_snapshot_of_a_dump_needs_no_other_file() {
	local name
	expect_status 0 vmlinux-snapshot --live "$DUMPS/kdump-zlib" -o code
	for name in vfs_link vp_sample_work; do
		code_of "$DUMPS/snapshot" "$name" >expected
		code_of code "$name" >actual
		expect_match "<$name>:" actual
		diff expected actual
	done
	gdb -nx -batch -ex "info symbol $(symbol vp_sample_work 4)" \
		-ex "x/s $(symbol linux_banner 4)" code >said
	expect_match '^vp_sample_work \+ 4 in' said
	expect_match "x version ${RELEASE//+/.}" said
}

test_core_of_a_program_is_named() {
	gdb -nx -batch -ex starti -ex 'gcore core' /bin/true &>/dev/null
	expect_status 2 check core
	expect_match "core of a user's program" stderr
}

run_tests
