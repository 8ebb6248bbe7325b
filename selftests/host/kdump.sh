#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# A real crash: an oops, a crash kernel, /proc/vmcore and makedumpfile. While the crash
# kernel runs, memory holds two whole kernels, and QEMU dumps that too.
# run: all 6.1 --cpu max --append pti=on
# shellcheck source=../ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=../dump/host.sh
. "$(dirname "$0")/../dump/host.sh"

faulting_place() {
	grep -aom1 'RIP: 0010:[^ ]*' "$DUMPS/console.log" | sed 's/.*://; s,/.*,,'
}

faulting_address() {
	local place
	place=$(faulting_place)
	symbol "${place%+*}" "${place#*+}"
}

# Only `vmcore` is saved after the faulting instruction has been changed.
take_dumps() {
	local function
	start_guest --crashes --smp 1 --memory 1G --append crashkernel=448M \
		--qemu -device --qemu vmcoreinfo "$@" -- selftests/dump/in-guest --patched crash
	await_guest ready
	control stop
	function=$(control physical "$(symbol inc_nlink)")
	release_guest
	await_guest crashed
	control stop
	dump elf two-kernels
	control flip $((function + $(faulting_address) - $(symbol inc_nlink)))
	finish_guest
}

use_dumps checking take_dumps "$@"

test_proc_vmcore_has_the_sites_of_the_crashed_kernel() {
	cp "$DUMPS/vmcore.json" stdout
	expect_same_sites "$DUMPS/module.json"
}

test_filtered_dump_has_them_too() {
	expect_status 0 check "$DUMPS/filtered" --json --diff
	expect_same_sites "$DUMPS/module.json"
	expect_equal '[]' "$(jq -c .unchecked stdout)"
}

test_changed_byte_is_found_in_each_format() {
	local options
	expect_one_change "$DUMPS/vmcore" "$(faulting_address)"
	for options in -c -l -E '-c --cyclic-buffer 8'; do
		# shellcheck disable=SC2086
		makedumpfile $options -d 31 "$DUMPS/vmcore" "plain$options"
		expect_one_change "plain$options" "$(faulting_address)"
		# shellcheck disable=SC2086
		makedumpfile -F $options -d 31 "$DUMPS/vmcore" >"flat$options"
		expect_one_change "flat$options" "$(faulting_address)"
	done
}

test_split_dump_is_named_and_then_joined() {
	makedumpfile -l -d 31 --split "$DUMPS/vmcore" one two
	expect_status 2 check one
	expect_match 'makedumpfile --reassemble' stderr
	makedumpfile --reassemble one two whole
	expect_one_change whole "$(faulting_address)"
}

# expect_modified true|false DUMP: of the first place in the oops on standard input.
expect_modified() {
	local status=0
	[[ $1 == false ]] || status=1
	expect_status "$status" check "$2" --json --at -
	expect_equal "$(faulting_address) $1" \
		"$(jq -r 'first(.at[] | select(.symbol == "inc_nlink")) | "\(.address) \(.modified)"' stdout)"
}

test_oops_says_whether_the_faulting_instruction_was_modified() {
	makedumpfile --dump-dmesg "$DUMPS/filtered" dmesg
	sed -n '/BUG: kernel NULL/,$p' dmesg | expect_modified false "$DUMPS/filtered"
	sed -n '/BUG: kernel NULL/,/CR2: /p' "$DUMPS/console.log" | expect_modified true "$DUMPS/vmcore"
}

test_the_log_is_makedumpfiles() {
	makedumpfile --dump-dmesg "$DUMPS/filtered" dmesg
	expect_status 0 check "$DUMPS/filtered" --dmesg
	# Its further lines of a message have no time, and some have a device's details.
	diff <(grep '^\[' dmesg) <(grep -Fxf <(grep '^\[' dmesg) stdout)
	expect_match 'BUG: kernel NULL' stdout
}

test_a_crash_is_told_unasked() {
	expect_status 0 check "$DUMPS/filtered"
	expect_match '^CRASHED, though every changed byte is explained' <(head -n 1 stdout)
	expect_match '^crash: BUG: kernel NULL pointer dereference' stdout
	expect_match '^crash: the faulting instruction was not modified' stdout
	expect_match '^crash: places in its backtrace: [1-9]' stdout
	expect_status 1 check "$DUMPS/vmcore" --json
	expect_schema verify-vmlinux
	expect_jq "$(faulting_address) true" '.crash.faulting[] | "\(.address) \(.modified)"'
	expect_status 0 check "$DUMPS/two-kernels" --json
	expect_jq null .crash
	vmlinux-snapshot --live "$DUMPS/filtered" "${DISK[@]}" -o saved
	expect_status 0 check saved
	expect_match '^CRASHED' stdout
}

# The note in the header is the crashed kernel's, which handed it to QEMU.
test_registers_choose_the_running_of_two_kernels() {
	readelf -n "$DUMPS/two-kernels" >notes
	expect_match VMCOREINFO notes
	expect_status 0 check "$DUMPS/two-kernels" --json
	expect_equal '0 0' "$(jq -r '.summary | "\(.unexplained) \(.mechanisms.kprobe.sites // 0)"' stdout)"
}

test_two_kernels_without_registers_are_refused() {
	remake --lime "$DUMPS/two-kernels" lime
	expect_status 2 check lime
	expect_match 'holds two kernels' stderr
}

run_tests
