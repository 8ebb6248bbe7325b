#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# No pass without a check: saved files that lack a part, and reads that fail.
# run: quick 6.12
# run: all 6.1
# run: all 6.12-arm64
# shellcheck source=../ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=../sample.sh
. "$(dirname "$0")/../sample.sh"
# shellcheck source=../faults.sh
. "$(dirname "$0")/../faults.sh"

use_sample usual
FILES=("$VMLINUZ" "$KERNEL_ROOT/lib/modules/$RELEASE" "$TOP/build/$KERNEL")

edit() {
	python3 "$TOP/selftests/host/live_file.py" "$@"
}

address_of() {
	awk -v name="$1" '$3 == name { print "0x" $1; found = 1; exit } END { exit !found }' "$SAMPLE/kallsyms"
}

# The change is in what is read last.
plant() {
	cp "$SAMPLE/snapshot" planted
	edit planted poke "$(address_of vp_sample_constant)" 21
}

test_no_failed_read_hides_a_planted_change() {
	# arm64's image is read page by page, thousands of times from one place.
	local reads=every
	[[ $DEB_ARCH == amd64 ]] || reads=distinct
	plant
	expect_never_a_pass "$reads" verify planted "${FILES[@]}"
}

test_no_failed_read_changes_the_verdict() {
	expect_same_verdict_or_none distinct verify "$SAMPLE/snapshot" "${FILES[@]}"
}

test_no_failed_read_gives_a_lesser_snapshot() {
	expect_same_verdict_or_none distinct snapshot "$SAMPLE/snapshot" "${FILES[@]}"
}

test_a_missing_section_is_no_pass() {
	local section
	for section in .text .rodata .rodata..2 .text.loop .rodata.loop; do
		cp "$SAMPLE/snapshot" lacking
		edit lacking drop "$(readelf -SW lacking | awk -v name="$section" \
			'{ sub(/.*\]/, "") } $1 == name { print "0x" $3 }')"
		expect_status 2 check lacking
		expect_status 2 check lacking vp_sample_work
		expect_status 2 vmlinux-snapshot "${DISK[@]}" --live lacking -o again
		[[ ! -e again ]]
	done
}

test_the_heading_counts_only_whole_modules() {
	local count
	[[ $DEB_ARCH == amd64 ]] && objcopy=objcopy || objcopy=$KERNEL_ROOT/toolchain/usr/bin/aarch64-linux-gnu-objcopy
	expect_status 0 check "$SAMPLE/snapshot"
	count=$(sed -n 's/.* and \([0-9]*\) of its \1 modules$/\1/p' stdout)
	"$objcopy" -R .text.loop "$SAMPLE/snapshot" lacking
	expect_status 2 check lacking
	expect_match " and $((count - 1)) of its $count modules" stdout
	"$objcopy" -R .rodata..2 "$SAMPLE/snapshot" lacking
	expect_status 2 check lacking
}

test_a_module_without_a_file_must_still_be_there() {
	local options=(--vmlinux "$VMLINUZ" --module-dir "$KERNEL_ROOT/lib/modules/$RELEASE")
	expect_status 0 verify-vmlinux "${options[@]}" --live "$SAMPLE/snapshot" loop
	cp "$SAMPLE/snapshot" lacking
	edit lacking drop "$(address_of vp_sample_work)"
	expect_status 2 verify-vmlinux "${options[@]}" --live lacking loop
}

test_a_finding_wins() {
	plant
	edit planted drop "$(address_of lo_open || address_of lo_ioctl)"
	expect_status 1 check planted
	expect_match '^unchecked: .*could not be read' stdout
}

test_a_source_cannot_withhold_what_it_likes() {
	cp "$SAMPLE/copy" withholding
	edit withholding withhold "$(address_of vfs_read)"
	expect_status 2 check withholding
}

test_a_module_table_of_unknown_layout_is_no_pass() {
	mkdir modules
	head -c 13 /dev/zero >table
	llvm-objcopy --add-section __ex_table=table --set-section-flags __ex_table=alloc,readonly \
		"$TOP/build/$KERNEL/test-modules/vp_sample.ko" modules/vp_sample.ko
	expect_status 2 verify-vmlinux --live "$SAMPLE/copy" --vmlinux "$VMLINUZ" --module-dir modules
	expect_match 'vp_sample.*this program does not know' stdout
}

test_since_lists_changes_with_no_files() {
	mkdir empty
	expect_status 2 verify-vmlinux --root empty --live "$SAMPLE/snapshot" --since "$SAMPLE/copy" --diff
	expect_match '^@@ vfs_link\S* @@ unchecked' stdout
	expect_match '^@@ vp_sample_work\S* \[vp_sample\] @@ unchecked' stdout
	expect_no_match '^@@ sock_alloc\b' stdout
	expect_match 'found no image' stderr
}

test_standard_input_and_output() {
	expect_status 0 check "$SAMPLE/snapshot" --json
	mv stdout expected
	vmlinux-snapshot "${DISK[@]}" --live - -o - <"$SAMPLE/snapshot" | gzip -1 | check - --json >stdout
	cmp <(jq 'del(.time)' expected) <(jq 'del(.time)' stdout)
	[[ ! -e - ]]
	expect_status 0 check "$SAMPLE/snapshot" --since - <"$SAMPLE/copy"
	expect_status 2 check - </dev/null
	expect_match 'standard input: it is empty' stderr
}

test_a_wrong_file_is_named() {
	tar -cf archive.tar -C "$SAMPLE" kallsyms
	gzip -k archive.tar
	printf 'PERFILE2%0200d' 0 >perf.data
	while read -r file name; do
		expect_status 2 check "$file"
		expect_match "$name" stderr
	done <<-END
		archive.tar a tar archive
		archive.tar.gz a tar archive
		perf.data a perf recording
		$VMLINUZ kernel image.*--vmlinux
		$TOP/build/$KERNEL/test-modules/vp_sample.ko a module.*--module-dir
		. a folder
	END
}

test_an_output_never_replaces_what_is_unique() {
	local file
	printf 'PERFILE2%0200d' 0 >perf.data
	cp "$SAMPLE/snapshot" input
	mkdir profile
	cksum perf.data input >before
	for file in perf.data profile; do
		expect_status 2 vmlinux-snapshot --live input -o "$file"
		expect_match 'after vmlinux-snapshot --perf' stderr
	done
	expect_status 2 vmlinux-snapshot --pid $$ -o perf.data
	expect_status 2 vmlinux-snapshot --live input -o ./input
	expect_match 'also an input' stderr
	cksum perf.data input | cmp - before
}

run_tests
