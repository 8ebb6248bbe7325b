#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The files in /proc, against independent sources and with the real binutils.
# run: quick 6.12
# run: all @all
# run: all no-vt
# shellcheck source=../ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=../verify.sh
. "$(dirname "$0")/../verify.sh"

# section_field SECTION N: 3 is its size and 6 its offset, in hex.
section_field() {
	objdump -h "${3:-/proc/vmlinux}" | awk -v name="$1" -v n="$2" '$2 == name { print "0x" $n }'
}

disassembly() {
	objdump --disassemble="$1" /proc/vmlinux | grep -P '^\w+:\t'
}

test_stat_is_right_before_the_first_open() {
	modprobe loop
	insmod "$MODULE"
	expect_equal '444 444 400' "$(stat -c %a /proc/vmlinux{,.exec,.core} | xargs)" modes
	insmod "$TEST_MODULES/vp_sample.ko"
	size=$(stat -c %s /proc/vmlinux)
	expect_equal "$size" "$(dd if=/proc/vmlinux bs=1M status=none | wc -c)" size
}

test_files_are_read_only() {
	expect_status 1 dd of=/proc/vmlinux conv=notrunc count=0
	expect_match 'Permission denied' stderr
}

test_objdump_names_functions_and_call_targets() {
	disassembly kmem_cache_free >kernel
	expect_match "^$(address_of kmem_cache_free | cut -c3-):" kernel
	expect_match '(call|bl)\s.*<[a-z_]*free[a-z_]*>' kernel
	disassembly vp_sample_get >module
	expect_match '(call|bl)\s.*<vp_sample_work' module
	start=$(address_of kmem_cache_free)
	objdump -d --start-address="$start" --stop-address="$(printf %#x $((start + 64)))" /proc/vmlinux >range
	expect_match '<kmem_cache_free>:' range
}

test_other_readers_have_no_complaint() {
	for reader in nm 'readelf -a' 'eu-readelf -a' 'llvm-objdump -h -p --disassemble-symbols=kmem_cache_free'; do
		$reader /proc/vmlinux >stdout 2>stderr
		expect_equal '' "$(head -n 5 stderr)" "$reader"
		expect_match kmem_cache_free stdout
	done
	readelf -lnW /proc/vmlinux.core >stdout 2>stderr
	expect_equal '' "$(<stderr)"
	expect_match 'CORE \(Core file\)' stdout
	expect_match VMCOREINFO stdout
}

test_btf_is_a_section() {
	if [[ ! -e /sys/kernel/btf/vmlinux ]]; then
		expect_no_match ' \.BTF ' <(readelf -SW /proc/vmlinux)
		return
	fi
	bpftool btf dump file /proc/vmlinux >types
	expect_match "STRUCT 'task_struct'" types
	read -r offset size < <(readelf -SW /proc/vmlinux | sed -n 's/.* \.BTF *PROGBITS *0* //p' | cut -d ' ' -f 1,2)
	expect_equal "$(wc -c </sys/kernel/btf/vmlinux)" $((16#$size))
	cmp -n $((16#$size)) -i "0x$offset:0" /proc/vmlinux /sys/kernel/btf/vmlinux
}

test_every_byte_equals_kcore() {
	compare-memory /proc/vmlinux /proc/kcore
	compare-memory /proc/vmlinux.core /proc/kcore
	cp /proc/vmlinux old
	echo 1 >/sys/module/vp_sample/parameters/flip
	expect_status 1 compare-memory old /proc/kcore
}

# Hex addresses of equal length compare as text. readelf spells control characters as cat -v does.
test_every_symbol_equals_kallsyms() {
	readelf -lW /proc/vmlinux | awk '$1 == "LOAD" { print $3, $6 }' | while read -r start size; do
		printf '%016x ! 1\n%016x ! 0\n' $((start)) $((start + size))
	done >bounds
	grep -vE '\[(bpf|__builtin__.*)\]$' /proc/kallsyms | cat -v | LC_ALL=C sort - bounds |
		awk '$2 == "!" { shown = $3; next } shown { print $1, $3 }' | LC_ALL=C sort >expected
	readelf -sW /proc/vmlinux | awk '$4 ~ /FUNC|OBJECT/ { print $2, $8 }' | LC_ALL=C sort >actual
	(($(wc -l <expected) > 10000))
	diff expected actual | head -n 20
}

test_symbols_have_bindings_types_and_sizes() {
	nm -S /proc/vmlinux >symbols
	expect_match ' T kmem_cache_free$' symbols
	expect_match ' t __slab_free($|\.constprop)' symbols
	expect_match ' R linux_banner$' symbols
	size=$(nm -S "$TEST_MODULES/vp_sample.ko" | awk '$4 == "vp_sample_work" { print $2 }')
	expect_match " $size t vp_sample_work$" symbols
}

test_build_id_equals_sysfs() {
	id=$(readelf -nW /proc/vmlinux | sed -n 's/.*Build ID: //p')
	expect_equal 40 ${#id}
	od -An -v -tx1 /sys/kernel/notes | tr -d ' \n' >notes
	expect_match "03000000474e5500$id" notes
}

test_all_ways_of_reading_agree() {
	cp /proc/vmlinux copy
	# shellcheck disable=SC2002
	cat /proc/vmlinux | cmp - copy
	dd if=/proc/vmlinux.exec bs=65521 status=none | cmp - copy
	random-reads /proc/vmlinux copy
}

test_executable_has_no_variables() {
	cp /proc/vmlinux copy
	expect_match 'vp_sample: constant bytes' copy
	expect_no_match 'vp_sample: (writable|ro_after_init)|OSRELEASE=[0-9]' copy
	readelf -lW copy >segments
	expect_no_match ' RW' segments
}

test_next_read_shows_a_tracepoint_and_a_probe() {
	disassembly kmem_cache_free >before
	echo 1 >"$TRACING/events/kmem/kmem_cache_free/enable"
	disassembly kmem_cache_free >traced
	echo 0 >"$TRACING/events/kmem/kmem_cache_free/enable"
	expect_status 1 diff before traced
	expect_match '^>.*\s(jmp|b)\s' stdout
	disassembly kmem_cache_free | cmp before
	add_probe "p vfs_unlink+$(probe_offset vfs_unlink)"
	disassembly vfs_unlink | sed -n 1,8p >probed
	remove_probes
	expect_match 'int3|jmp|brk' probed
}

test_module_that_left_reads_as_zeros() {
	offset=$(section_field .text.vp_sample 6)
	exec 3</proc/vmlinux 4</proc/vmlinux
	cp /proc/vmlinux before
	rmmod vp_sample
	insmod "$TEST_MODULES/vp_sample.ko"
	cat <&3 >after
	expect_equal "$(stat -c %s before)" "$(stat -c %s after)" size
	expect_status 1 cmp -n 4096 -i $((offset)):0 before /dev/zero
	cmp -n 4096 -i $((offset)):0 after /dev/zero
	readelf -a after 2>&1 >/dev/null | cmp - /dev/null
	expect_status 0 verify --live after
	expect_match 'unchecked: module vp_sample: it was unloaded' stdout
	expect_status 2 verify --live after vp_sample
	[[ $(section_field .text.vp_sample 6) != "$offset" ]] || fail "the offset was reused"
}

test_offsets_outlast_other_modules() {
	before=$(section_field .text.vp_sample 6)/$(section_field .rodata 6)
	rmmod loop
	modprobe dummy
	expect_equal "$before" "$(section_field .text.vp_sample 6)/$(section_field .rodata 6)"
}

test_core_readers_chooses_the_form() {
	cp "$(command -v od)" gdb
	cp gdb other
	form() { "./$1" -An -j16 -N1 -tu1 "$2" | xargs; }
	expect_equal '4 2 2' "$(form gdb /proc/vmlinux) $(form gdb /proc/vmlinux.exec) $(form other /proc/vmlinux)"
	rmmod vmlinux_proc
	insmod "$MODULE" core_readers=x,other
	expect_equal '2 4' "$(form gdb /proc/vmlinux) $(form other /proc/vmlinux)"
	rmmod vmlinux_proc
	insmod "$MODULE" core_readers=
	expect_equal 2 "$(form gdb /proc/vmlinux)"
}

run_tests
