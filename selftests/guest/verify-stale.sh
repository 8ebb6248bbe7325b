#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# No false alarm where the kernel leaves old code behind, or where its names repeat.
# Each check is made twice: from the lists in memory, and from the printed ones.
# run: all @all
# skip: 7.x ftrace_is_switched_off_under_a_tracer
# skip: 6.12-arm64 a_live_patch_outlives_its_target
# skip: 6.1-arm64 a_live_patch_outlives_its_target
# skip: 6.12-arm64 a_callback_of_the_wrong_kind_is_still_found
# skip: 6.1-arm64 a_callback_of_the_wrong_kind_is_still_found
# skip: 6.1-arm64 two_bpf_trampolines_share_a_name
# shellcheck source=../ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=../verify.sh
. "$(dirname "$0")/../verify.sh"

PATCH=vp_livepatch_linked

# expect_sites_both_ways OPTION...: leaves ./stdout.
expect_sites_both_ways() {
	AS=without_heap expect_status 0 verify --json --diff "$@"
	jq -c '.sites[] | [.address, .mechanism]' stdout >by-name
	expect_clean --diff "$@"
	jq -c '.sites[] | [.address, .mechanism]' stdout | diff by-name -
}

is_gone() {
	[[ ! -e $1 ]]
}

test_ftrace_is_switched_off_under_a_tracer() {
	load_module
	set_tracer function 'vfs_mkdir vfs_rmdir'
	if ! sysctl -q kernel.ftrace_enabled=0 2>refusal; then
		set_tracer nop
		expect_match 'not supported' refusal
		skip 'this kernel no longer lets ftrace be switched off'
	fi
	expect_sites_both_ways --only ftrace 'ftrace_*' vfs_mkdir
	set_tracer nop
	sysctl -q kernel.ftrace_enabled=1
	expect_clean
	AS=as_user expect_clean
}

test_a_callback_of_the_wrong_kind_is_still_found() {
	local call
	{ [[ $DEB_ARCH == amd64 ]] && kernel_has DEBUG_INFO_BTF; } || skip 'this needs BTF, and writes an x86 call'
	call=$(address_of ftrace_call)
	snapshot -o snapshot
	python3 "$TOP/selftests/host/live_file.py" snapshot poke $((call + 1)) \
		"$(python3 -c "print(($(address_of vfs_read) - $call - 5).to_bytes(4, 'little', signed=True).hex())")"
	expect_status 1 verify --live snapshot
	expect_match "^unexplained: \S+ ftrace_call" stdout
}

test_a_live_patch_outlives_its_target() {
	local link state=/sys/kernel/livepatch/$PATCH only=(--module-dir "$PWD" --only relocation "$PATCH")
	kernel_has LIVEPATCH || skip 'no CONFIG_LIVEPATCH'
	chmod 755 .
	python3 "$TOP/selftests/guest/lib/livepatch_link.py" "$TEST_MODULES/$PATCH.ko" "$PATCH.ko" vp_sample vp_sample_negate
	mount --bind "$PATCH.ko" "$TEST_MODULES/$PATCH.ko"
	insmod "$TEST_MODULES/vp_sample.ko"
	insmod "$PATCH.ko"
	wait_until grep -q 0 "$state/transition"
	expect_clean "${only[@]}"

	# While the link is in force, no other address in a module will do.
	link=$(objdump --disassemble=patched_double /proc/vmlinux | awk '/<vp_sample_negate>/ { print "0x" $1 }' | tr -d :)
	snapshot -o before
	python3 "$TOP/selftests/host/live_file.py" before poke $((link + 1)) 01000000
	expect_status 1 verify --live before

	rmmod vp_sample
	expect_sites_both_ways "${only[@]}"
	AS=as_user expect_clean
	insmod "$TEST_MODULES/vp_spin.ko"
	echo 0 >"$state/enabled"
	wait_until is_gone "$state"
	insmod "$TEST_MODULES/vp_sample.ko"
	expect_sites_both_ways "${only[@]}"
	AS=as_user expect_clean
}

# The first trampoline lives on for as long as a task sleeps in the function.
test_two_bpf_trampolines_share_a_name() {
	local function=hrtimer_nanosleep
	has_fentry || skip 'no BTF, or no direct calls'
	mkfifo attached
	with-fentry --exit "$function" sh -c 'echo >attached; exec sleep 1000' &
	sleeper=$!
	read -r <attached
	wait_until grep -q nanosleep "/proc/$sleeper/stack"
	with-fentry "$function" sh -c 'echo >attached; exec tail -f /dev/null' &
	holder=$!
	read -r <attached
	expect_match '^ *[2-9] ' <(grep -o 'bpf_trampoline_[0-9]*' /proc/kallsyms | sort | uniq -c)
	expect_sites_both_ways --only bpf
	expect_site "$function" bpf 'direct call to bpf_trampoline_'
	sysctl -q kernel.kptr_restrict=2 net.core.bpf_jit_harden=1
	if [[ $DEB_ARCH == amd64 ]]; then
		AS=without_heap expect_status 2 verify
		expect_match "a change at $function\S* could not be judged.*/proc/kcore" stderr
	else
		# The trampoline is out of a branch's reach, so no site holds the hidden address.
		expect_match '<ftrace_caller>' <(objdump --disassemble="$function" /proc/vmlinux)
		AS=without_heap expect_status 0 verify
	fi
	expect_clean
	sysctl -q kernel.kptr_restrict=0 net.core.bpf_jit_harden=0
	kill "$sleeper" "$holder"
}

# With addresses hidden, debugfs gives only a name that many functions have.
test_a_probe_on_one_of_several_namesakes() {
	local address
	address=$(awk '$3 == "type_show" && NF == 3 { last = $1 } END { print "0x" last }' /proc/kallsyms)
	address=$(objdump -d --start-address="$address" --stop-address="$(printf %#x $((address + 64)))" /proc/vmlinux |
		awk '/\t(mov|ldr|stp)[a-z]*[ \t]/ && !/x30/ && !found++ { sub(":", "", $1); print "0x" $1 }')
	! kernel_has OPTPROBES || echo 0 >/proc/sys/debug/kprobes-optimization
	add_probe "p $address"
	sysctl -q kernel.kptr_restrict=2
	expect_sites_both_ways --only kprobe
	sysctl -q kernel.kptr_restrict=0
	expect_equal "$address" "$(jq -r '.sites[].address' stdout)"
	remove_probes
}

run_tests
