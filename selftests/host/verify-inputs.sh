#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The files of x86 kernels as users have them, sound and damaged.
# run: quick 6.1
# run: all 6.12
# run: all 7.x
# shellcheck source=../ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=../sample.sh
. "$(dirname "$0")/../sample.sh"
use_sample usual

rewrap() {
	python3 "$TOP/selftests/host/rewrap.py" "$@"
}

unpacked_kernel() {
	rewrap payload "$VMLINUZ" >packed
	zstd -qdcf packed
}

summary() {
	check "$SAMPLE/copy" --strict --json "$@" | jq -c .summary
}

EXPECTED=$(summary)

# expect_refusal REGEX OPTION...: one line, status 2, in 1 GiB of address space.
expect_refusal() {
	local message=$1
	shift
	(ulimit -v $((1 << 20)) && expect_status 2 check "$SAMPLE/copy" "$@")
	expect_match "$message" stderr
	expect_equal 1 "$(wc -l <stderr)" 'lines of error'
}

test_each_of_the_seven_compressions() {
	unpacked_kernel >plain
	for packer in 'gzip -1' 'bzip2 -1' 'lzma -0' 'xz --check=crc32 --x86 --lzma2=preset=0' \
		'lzop -1' 'lz4 -l' 'zstd -1'; do
		$packer -c <plain >packed
		rewrap bzimage "$VMLINUZ" packed "$(stat -c %s plain)" >vmlinuz
		expect_equal "$EXPECTED" "$(summary --vmlinux vmlinuz)" "$packer"
		head -c 3000000 packed >short
		rewrap bzimage "$VMLINUZ" short "$(stat -c %s plain)" >vmlinuz
		expect_refusal 'damaged or cut short' --vmlinux vmlinuz
	done
}

test_output_of_parallel_packers() {
	unpacked_kernel >plain
	pzstd -q1 -p2 plain -o frames
	expect_equal "$EXPECTED" "$(summary --vmlinux frames)" pzstd
	(head -c 9000000 plain | gzip -1 && tail -c +9000001 plain | gzip -1) >members
	expect_equal "$EXPECTED" "$(summary --vmlinux members)" gzip
}

test_unified_image_symlink_and_pipe() {
	objcopy -I binary -O elf64-x86-64 --rename-section .data=.linux "$VMLINUZ" section.o
	objcopy --target efi-app-x86_64 -I elf64-x86-64 section.o 'my linux.efi'
	ln -s 'my linux.efi' 'a link'
	expect_equal "$EXPECTED" "$(summary --vmlinux 'a link')"
	expect_equal "$EXPECTED" "$(summary --vmlinux <(cat "$VMLINUZ"))"
}

test_vmlinux_takes_relocations_from_itself_or_the_vmlinuz() {
	mkdir -p arch/x86/boot
	ln -s "$VMLINUZ" arch/x86/boot/bzImage
	expect_equal "$EXPECTED" "$(summary --vmlinux "$DEBUG_VMLINUX")" full
	strip -R '.rela*' -o stripped "$DEBUG_VMLINUX" 2>/dev/null
	expect_equal "$EXPECTED" "$(summary --vmlinux stripped)" stripped
	rm -r arch
	if readelf -SW "$DEBUG_VMLINUX" | grep -F ' .rela.text ' >/dev/null; then
		expect_equal "$EXPECTED" "$(summary --vmlinux "$DEBUG_VMLINUX")" 'its own'
	fi
}

test_relocations_are_inferred_from_a_lone_vmlinux() {
	strip -R '.rela*' -o stripped "$DEBUG_VMLINUX" 2>/dev/null
	zstd -q1 stripped
	summary --vmlinux stripped.zst >inferred
	(($(jq .mechanisms.relocation.by_form inferred) > 50000))
	check "$SAMPLE/snapshot" --vmlinux stripped >/dev/null
	table=0x$(awk '$3 == "sys_call_table" { print $1 }' "$SAMPLE/kallsyms")
	cp "$SAMPLE/copy" planted
	python3 "$TOP/selftests/host/live_file.py" planted poke $((table + 2)) ffff
	expect_status 1 check planted --vmlinux stripped
}

test_live_file_compressed_or_piped() {
	zstd -q1 -o copy.zst "$SAMPLE/copy"
	expect_equal "$EXPECTED" "$(summary --live copy.zst)"
	expect_equal "$EXPECTED" "$(summary --live /dev/stdin <copy.zst)"
	expect_equal "$EXPECTED" "$(summary --live <(cat "$SAMPLE/copy"))"
}

test_modules_signed_and_in_any_compression() {
	xz -dcf "$(modinfo -b "$KERNEL_ROOT" -k "$RELEASE" -n loop)" >signed
	expect_match 'Module signature appended' signed
	expected=$(summary loop)
	for packer in cat:ko gzip:ko.gz xz:ko.xz zstd:ko.zst; do
		rm -rf 'my modules' && mkdir -p 'my modules/deep'
		${packer%:*} <signed >"my modules/deep/loop.${packer#*:}"
		verify-vmlinux --live "$SAMPLE/copy" --vmlinux "$VMLINUZ" --module-dir 'my modules' \
			--strict --json loop >report
		expect_equal "$expected" "$(jq -c .summary report)" "$packer"
	done
}

# On 6.1 virtio_blk links to the exports of virtio_ring, whose file is among the missing.
test_missing_and_replaced_modules_are_unchecked() {
	mkdir modules
	cp "$TOP/build/$KERNEL/test-modules/vp_poke.ko" modules/loop.ko
	modinfo -b "$KERNEL_ROOT" -k "$RELEASE" -n virtio_blk | grep '^/' | xargs -r cp -t modules || true
	options=(--live "$SAMPLE/copy" --vmlinux "$VMLINUZ" --module-dir modules)
	expect_status 2 verify-vmlinux "${options[@]}"
	expect_match '^unchecked: module loop: .* is another build' stdout
	expect_match '^unchecked: module dummy: no dummy.ko under' stdout
	[[ ! $(compgen -G 'modules/virtio_blk*') ]] || expect_no_match 'module virtio_blk' stdout
}

test_wrong_kernel_names_both_build_ids() {
	id=$(readelf -nW "$SAMPLE/copy" | sed -n 's/.*Build ID: //p')
	unpacked_kernel | python3 -c "import sys; sys.stdout.buffer.write(
		sys.stdin.buffer.read().replace(bytes.fromhex('$id'), bytes(range(20))))" >other
	expect_refusal "build ID 000102.*live $id" --vmlinux other
}

test_bad_files_get_a_clear_error() {
	: >empty
	head -c 2000000 "$VMLINUZ" >short
	head -c 20000000 "$DEBUG_VMLINUX" >short-elf
	head -c 20000000 "$SAMPLE/copy" >short-copy
	head -c 600M /dev/zero | zstd -q1 >bomb
	expect_refusal 'empty: it is empty' --vmlinux empty
	expect_refusal 'cut short' --vmlinux short
	expect_refusal 'cut short' --vmlinux short-elf
	expect_refusal 'not a kernel' --vmlinux /bin/sh
	expect_refusal 'no vmlinux, vmlinuz' --vmlinux "$TOP/LICENSE"
	expect_refusal 'No such file' --vmlinux missing
	expect_refusal 'Is a directory' --vmlinux .
	expect_refusal 'limit of 512 MiB' --vmlinux bomb
	expect_refusal 'limit of 512 MiB' --vmlinux /dev/zero
	expect_refusal 'limit of 512 MiB' --live bomb
	for file in empty short-copy /bin/sh "$VMLINUZ" "$DEBUG_VMLINUX"; do
		expect_refusal 'cp /proc/vmlinux' --live "$file"
	done
}

test_a_wrong_file_is_called_what_it_is() {
	objcopy --only-keep-debug -R '.debug*' -R '.rela.debug*' "$DEBUG_VMLINUX" only-debug 2>/dev/null
	tar -czf files.tgz -C "$TOP" LICENSE
	zstd -q1 -o copy.zst "$SAMPLE/copy"
	printf 'KDUMP   %100s' '' >dump
	expect_refusal 'only-debug: it is only debug info' --vmlinux only-debug
	expect_refusal 'it is a tar archive' --vmlinux files.tgz
	expect_refusal 'it is a memory dump, which goes after --live' --vmlinux dump
	expect_refusal 'it is a module' --vmlinux "$TOP/build/$KERNEL/test-modules/vp_poke.ko"
	for file in "$SAMPLE/snapshot" "$SAMPLE/copy" copy.zst; do
		expect_refusal 'it is a snapshot or a copy .* after --live' --vmlinux "$file"
		expect_status 2 verify-vmlinux "$file"
		expect_match "$file is a snapshot or a copy .* after --live" stderr
	done
	expect_status 2 verify-vmlinux dump
	expect_match 'dump is a memory dump, which goes after --live' stderr
	expect_refusal 'is a kernel image on disk, which goes after --vmlinux' "$VMLINUZ"
	expect_refusal 'is a file or a folder, .* after --root' "$KERNEL_ROOT"
}

test_a_file_may_be_called_like_a_module() {
	ln -s "$SAMPLE/copy" loop
	mkdir dummy
	expect_status 0 check loop loop dummy
}

test_standard_input_has_one_reader() {
	expect_refusal 'only one option can read standard input' --live - --at - </dev/null
	expect_refusal 'only one option can read standard input' --live - --since - </dev/null
}

test_unknown_site_table_is_not_blamed_on_the_kernel() {
	mkdir modules
	objcopy --rename-section .return_sites=.future_sites "$TOP/build/$KERNEL/test-modules/vp_sample.ko" \
		modules/vp_sample.ko
	expect_status 2 verify-vmlinux --live "$SAMPLE/copy" --vmlinux "$VMLINUZ" --module-dir modules vp_sample
	expect_match '^unexplained +0 ' stdout
	expect_match '\.future_sites, a table that this program does not know' stdout
}

run_tests
