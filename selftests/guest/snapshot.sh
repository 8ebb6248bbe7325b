#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# vmlinux-snapshot -o, and verify-vmlinux --since.
# run: all @ends
# shellcheck source=../ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=../verify.sh
. "$(dirname "$0")/../verify.sh"

FEATURES=/sys/kernel/debug/sched/features
FLIP=/sys/module/vp_sample/parameters/flip
BEFORE=/run/before.elf

# expect_same_verdict SNAPSHOT: leaves it in ./stdout.
expect_same_verdict() {
	local options=(--json --diff --only 'static-call,kprobe,bpf,livepatch') same='del(.time)'
	local status=0
	verify "${options[@]}" >live.json || status=$?
	expect_equal "$([[ ${AS:-} ]] && jq 'if .incomplete then 2 else 0 end' live.json || echo 0)" "$status" status
	expect_status "$status" verify "${options[@]}" --live "$1"
	# Without the heap's lists, a snapshot names no machine, and has its own reason for that.
	[[ ! ${AS:-} ]] && kernel_has DEBUG_INFO_BTF || same+=' | del(.host, .boot_id) | (.summary[] | objects | .unchecked | strings) = "why"'
	diff <(jq "$same" live.json) <(jq "$same" stdout)
}

# The distinct values of a jq expression over the sites in ./stdout.
distinct() {
	jq -r "[.sites[] | $1] | unique | join(\",\")" stdout
}

test_is_private_and_has_no_variables() {
	load_module
	insmod "$TEST_MODULES/vp_sample.ko"
	umask 0
	: >"$BEFORE"
	expect_status 0 snapshot -o "$BEFORE"
	expect_no_match . stderr
	expect_equal 600 "$(stat -c %a "$BEFORE")" mode
	grep -aoE 'vp_sample: [a-z_]+ bytes' "$BEFORE" >texts
	expect_equal 'vp_sample: constant bytes' "$(<texts)"
	readelf -lW "$BEFORE" >segments
	expect_no_match 'LOAD.* RW' segments
	diff <(objdump -s -j .text.vp_sample /proc/vmlinux | tail -n +3) \
		<(objdump -s -j .text.vp_sample "$BEFORE" | tail -n +3)
}

test_since_shows_just_a_scheduler_feature() {
	expect_status 0 verify --json --diff --since "$BEFORE"
	expect_equal 0 "$(jq '.sites | length' stdout)" 'sites with no change'
	echo LB_MIN >"$FEATURES"
	expect_status 0 verify --json --diff --since "$BEFORE"
	echo NO_LB_MIN >"$FEATURES"
	expect_equal jump-label "$(distinct .mechanism)"
	expect_equal true "$(distinct '.detail | test("^sched_feat_keys.* is on") | tostring')" 'only that key'
	expect_equal true "$(distinct '.disk != .live | tostring')"
}

test_root_saves_state_and_generated_code() {
	local address name
	echo 1 >"$FLIP"
	set_tracer function 'vfs_mkdir vp_sample_work'
	probe_prologue vfs_unlink
	mkfifo attached
	with_fentry_if_possible vfs_rmdir sh -c 'echo >attached; exec sleep 1000' &
	holder=$!
	read -r <attached
	expect_status 0 snapshot -o /run/traced.elf
	expect_no_match . stderr
	expect_same_verdict /run/traced.elf
	expect_equal state "$(distinct 'select(.module == "vp_sample" or .mechanism == "kprobe") | .checked')"
	expect_equal 0 "$(jq '[.unchecked[] | select(.unconfirmed)] | length' stdout)"
	grep -E '\[(bpf|__builtin__.*)\]' /proc/kallsyms >generated
	kill "$holder"
	expect_match kprobe_insn_page generated
	nm -S /run/traced.elf | grep -E ' (bpf_|ftrace_tr|kprobe_)' >symbols
	while read -r address _ name _; do
		expect_match "^$address [0-9a-f]+ t $name$" symbols
	done <generated
}

# An empty program is a few instructions, and not the rest of its page.
test_bpf_code_has_its_true_size() {
	local name
	has_fentry || skip 'no BTF, or no direct calls'
	nm -S /run/traced.elf | grep ' bpf_\(prog_[0-9a-f]\{16\}\|trampoline_[0-9]\)' >symbols
	name=$(grep -oE 'bpf_prog_[0-9a-f]{16}\S*' symbols)
	expect_match "^\\S+ 0{14}[0-9a-f]{2} t $name$" symbols
	objdump -d -j ".bpf.$(grep -o 'bpf_trampoline\S*' symbols)" /run/traced.elf >trampoline
	expect_match "(call|bl).*<$name>|blr" trampoline
}

test_since_shows_what_was_undone_and_loaded() {
	remove_probes
	set_tracer nop
	wait_until eval '! grep -q . /sys/kernel/debug/kprobes/list'
	insmod "$TEST_MODULES/vp_spin.ko"
	expect_status 0 verify --json --diff --since /run/traced.elf
	jq -r '.sites[] | "\(.symbol) \(.mechanism) \(.detail)"' stdout >sites
	expect_match '^vfs_mkdir ftrace off' sites
	expect_match '^vp_sample_work ftrace off' sites
	expect_match '^vfs_unlink reverted' sites
	expect_no_match '^vp_spin|^kmem_cache_free' sites
	expect_jq true 'any(.unchecked[]; .module == "vp_spin" and (.reason | contains("loaded since the snapshot")))'
}

test_a_foreign_change_stays_unexplained() {
	local address original
	address=$(address_of vp_sample_constant)
	original=76
	poke "$address" 21
	expect_status 0 snapshot -o changed.elf
	poke "$address" "$original"
	expect_status 1 verify --json --live changed.elf
	expect_equal 'vp_sample_constant unexplained' "$(distinct '"\(.symbol) \(.mechanism)"')"
	expect_status 1 verify --json --live changed.elf --since changed.elf
}

test_console_user_gets_the_code_alone() {
	chmod 777 .
	AS=as_user expect_status 0 snapshot -o "$PWD/mine.elf"
	AS=as_user expect_same_verdict "$PWD/mine.elf"
	AS=as_user expect_status 0 verify --json --diff --only jump-label --live "$PWD/mine.elf" vp_sample
	expect_equal form "$(distinct .checked)"
	expect_status 2 setpriv --reuid 1002 --regid 1002 --clear-groups vmlinux-snapshot -o theirs.elf
	[[ ! -e theirs.elf ]]
}

# Whatever the timing, status 0 promises a file without false alarms.
test_a_flipping_key_never_passes_for_settled() {
	local status=0
	while :; do echo 0 >"$FLIP" && sleep 0.5 && echo 1 >"$FLIP" && sleep 0.5; done &
	flipper=$!
	snapshot -o flipping.elf 2>stderr || status=$?
	kill "$flipper"
	echo "status $status"
	if ((status)); then
		expect_match 'the kernel changed during each' stderr
	else
		expect_status 0 verify --live flipping.elf
	fi
}

test_saves_without_an_image_but_not_on_a_full_disk() {
	mkdir small
	mount -t tmpfs -o size=1m tmpfs small
	mount -t tmpfs tmpfs /boot
	mount -t tmpfs tmpfs /lib/modules
	expect_status 0 vmlinux-snapshot -o bare.elf
	expect_match "cannot pass a check" stderr
	echo 0 >"$FLIP"
	expect_status 2 verify-vmlinux --diff --since /run/traced.elf
	expect_match '^@@ vp_sample_work\S* \[vp_sample\] @@ unchecked' stdout
	expect_match '^@@ vfs_mkdir\S* @@ unchecked' stdout
	expect_match reboot stderr
	head -c 64 bare.elf | tee older >small/file
	expect_status 2 vmlinux-snapshot -o small/file
	expect_match 'No space left' stderr
	expect_equal file "$(ls -A small)"
	cmp older small/file
	umount small /boot /lib/modules
	expect_status 2 verify --live bare.elf --json
	expect_jq '[0,true]' '[.summary.unexplained, (.incomplete | test("without the kernel.s image"))]'
}

# A static key flips when the random number generator gets ready: let it, first.
head -c 1 /dev/random >/dev/null
run_tests
