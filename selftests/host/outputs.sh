#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Files that we write: each replaces only its own kind, and none holds a secret.
# run: quick 6.12
# shellcheck source=../ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=../sample.sh
. "$(dirname "$0")/../sample.sh"
use_sample usual
use_the_guests_perf

make_profile() {
	cp "$SAMPLE/perf.data" profile
	vmlinux-snapshot "${DISK[@]}" "$@" --live "$SAMPLE/snapshot" --perf profile
}

write_snapshot() { vmlinux-snapshot "${DISK[@]}" --live "$SAMPLE/copy" -o "$1"; }
write_process() { vmlinux-snapshot --pid $$ -o "$1"; }
write_svg() { vmlinux-profile profile --svg "$1"; }
write_metrics() { verify-vmlinux --pid $$ --metrics-file "$1"; }
write_counts() { vmlinux-stat -o "$1" vfs_read -- true; }
write_mistake() { verify-vmlinux --no-such-option --metrics-file "$1"; }

test_nothing_of_another_kind_is_replaced() {
	local writer file files=(vmcore vmcore.gz notes program profile/{data,kcore_dir/{kcore,kallsyms}})
	make_profile
	printf 'KDUMP   %100s' '' | tee vmcore | gzip >vmcore.gz
	echo mine >notes
	cp "$TOP/build/tools/process/static" program
	cksum "${files[@]}" >before
	for writer in snapshot process svg metrics mistake counts; do
		for file in "${files[@]}"; do
			expect_status 2 "write_$writer" "$file"
			expect_match 'would be lost' stderr
		done
	done
	cksum "${files[@]}" | cmp - before
}

test_an_empty_file_and_its_own_kind_are() {
	local writer
	make_profile
	for writer in snapshot process svg metrics; do
		: >"$writer"
		expect_status 0 "write_$writer" "$writer"
		ln "$writer" first
		expect_status 0 "write_$writer" "$writer"
		[[ -s first && ! first -ef $writer ]] || fail "$writer was not replaced"
		rm first
	done
}

test_nor_is_an_input() {
	cp "$SAMPLE/copy" input
	: >list
	# shellcheck disable=SC2094
	expect_status 2 vmlinux-snapshot --live - -o input <input
	expect_match 'also an input' stderr
	expect_status 2 check "$SAMPLE/snapshot" --allow list --metrics-file list
	expect_match 'also an input' stderr
	[[ ! -s list ]]
}

test_an_initrd_is_neither_carried_nor_cached() {
	echo 'the key to the disk' >initrd
	objcopy -I binary -O elf64-x86-64 --rename-section .data=.linux --add-section .initrd=initrd \
		--set-section-flags .initrd=alloc,load,data "$VMLINUZ" sections.o
	objcopy --target efi-app-x86_64 -I elf64-x86-64 --change-section-address .initrd=0x4000000 sections.o unified.efi
	expect_match 'the key to the disk' unified.efi
	make_profile --vmlinux unified.efi
	expect_status 0 vmlinux-profile profile
	expect_no_match 'not marked' stderr
	expect_status 0 check "$SAMPLE/copy" --vmlinux unified.efi --cache cache
	cmp "$VMLINUZ" cache/*.vmlinuz
	expect_status 1 grep -r 'the key to the disk' profile
}

test_nor_is_one_that_is_built_into_the_kernel() {
	python3 "$TOP/selftests/host/rewrap.py" payload "$VMLINUZ" | zstd -d |
		LC_ALL=C sed 's,dev/console\x00\(\x00*0707\),secret/disk\x00\1,' >vmlinux
	expect_match secret/disk vmlinux
	make_profile --vmlinux "$PWD/vmlinux"
	rm vmlinux
	expect_status 0 vmlinux-profile profile --json
	# The guest's programs are not on this machine.
	expect_jq '[]' '.warnings | map(select(.text | test("could not be had, such as /usr") | not))'
	python3 -c 'import sys; all = sys.stdin.buffer.read(); name = sys.argv[1].encode()
sys.stdout.buffer.write(all[all.index(name) + 256:])' "$PWD/vmlinux" <profile/kcore_dir/kcore >carried
	zstd -dcf carried >unpacked 2>stderr || true # other notes follow it
	expect_match "Linux version $(cut -c -4 <<<"$RELEASE")" unpacked
	expect_no_match secret/disk unpacked
}

test_a_damaged_profile_gives_its_true_answer_or_none() {
	local part size cut refused=0
	make_profile
	vmlinux-profile profile --json >whole
	for part in profile/data profile/kcore_dir/*; do
		cp "$part" intact
		size=$(stat -c %s intact)
		for cut in $((size - 9)) $((size * 9 / 10)) $((size / 2)) $((size / 9)) 0; do
			truncate -s "$cut" "$part"
			if vmlinux-profile profile --json >stdout 2>stderr; then
				cmp whole stdout
			else
				expect_equal 2 $? "the status with $cut bytes of $part"
				refused=$((refused + 1))
			fi
		done
		cp intact "$part"
	done
	((refused >= 15))
	sed -i 's/ vfs_read$/ vfs_raed/' profile/kcore_dir/kallsyms
	expect_status 2 vmlinux-profile profile
}

run_tests
