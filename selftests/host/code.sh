#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# What lies outside the files' code: executable memory, stubs, pointers and gates.
# run: all 6.1
# run: all 6.12 --cpu Icelake-Server --append pti=on
# run: all 7.x --cpu Skylake-Server --append "retbleed=stuff spectre_v2=retpoline"
# run: all 6.12-arm64 --cpu cortex-a72 --append kpti=on
# shellcheck source=../ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=../dump/host.sh
. "$(dirname "$0")/../dump/host.sh"

# The few programs lie at the start of their pack.
unused_page_of_pack() {
	printf '%#x\n' $(((0x$(awk '/ bpf_prog_.*\[bpf\]/ && !found++ { print $1 }' "$DUMPS/kallsyms") + (1 << 20)) & -4096))
}

take_dumps() {
	local state
	start_guest --memory 640M "$@" -- selftests/dump/code-in-guest
	for state in sound faulty; do
		await_guest "$state"
		control stop
		control physical "$(symbol _sdata)" >"$DUMPS/data.physical"
		control physical "$(unused_page_of_pack)" >"$DUMPS/pack.physical"
		dump elf "$state.dump"
		release_guest
	done
	wait "$GUEST"
}

use_dumps checking take_dumps "$@"

save_snapshot() {
	vmlinux-snapshot "${DISK[@]}" --live "$DUMPS/$1" -o "$2"
}

# expect_all_planted: ./stdout has each fault of the guest's, and nothing else. A spoilt
# detour also leaves the jump to it unexplained.
expect_all_planted() {
	jq -r '.sites[] | select(.symbol != "vfs_dedupe_file_range") | .address' stdout | sort >found
	sed 's/ .*//' "$DUMPS/planted" | sort | diff - found
	expect_equal 1000 "$(grep -c module-pointer "$DUMPS/planted")" 'pointers planted'
	jq -r '.sites[].detail' stdout >details
	expect_match '^function pointer to vfs_mkdir\+0xc, where none starts' details
	expect_match 'no owner, allocated at .* \[vp_stray\]' details
	expect_match '^in the slot of the kprobe at vfs_dedupe_file_range' details
	[[ $DEB_ARCH == amd64 ]] || return 0
	expect_match '^in the ftrace trampoline of' details
	expect_match '^in the detour of the kprobe' details
	expect_match '^interrupt 31 leads to' details
}

test_a_busy_kernel_passes_live_and_as_a_dump() {
	cp "$DUMPS/sound.json" stdout
	expect_jq '[0,0,null]' '[.summary.unexplained, .summary.code.unowned, .incomplete]'
	expect_status 0 check "$DUMPS/sound.dump" --json
	expect_jq '[]' '[.unchecked[] | select(.reason | test("^withheld") | not)]'
	expect_jq true '.summary | .code.unowned == 0 and .pointers > 5000'
}

test_the_list_has_what_the_kernel_names() {
	local address
	expect_status 0 check "$DUMPS/sound.dump" --json --list code
	jq -r '.code[] | "\(.address) \(.size) \(.kind) \(.checked) \(.owner)"' stdout >list
	expect_match ' kernel true vmlinux$' list
	expect_match ' module true vp_sample$' list
	expect_match ' probe-slots true kprobes$' list
	expect_match ' bpf false bpf_prog_[0-9a-f]{16}' list
	expect_jq true '.summary.code.bytes == ([.code[].size] | add)'
	grep -E '\[__builtin__' "$DUMPS/kallsyms" | while read -r address _; do
		expect_match "^0x$address [0-9]+ (trampoline|probe-slots) true" list
	done
}

# XDP's dispatcher fills a pack that it opens with zeros. Other bytes there have no owner.
test_zeros_are_filler_in_a_bpf_pack() {
	local page
	page=$(<"$DUMPS/pack.physical")
	remake --clear $((page + 64)) 4032 "$DUMPS/sound.dump" zeros
	expect_status 0 check zeros
	remake --flip $((page + 100)) zeros spoilt
	expect_status 1 check spoilt
}

test_a_pointer_into_a_module_is_a_hook() {
	expect_status 0 check "$DUMPS/sound.dump" --list hooks
	expect_match 'rcu_panic_block +pointer +vp_stray_answer.* vp_stray' stdout
}

test_each_fault_is_found_live() {
	expect_equal 1 "$(<"$DUMPS/live.status")" status
	cp "$DUMPS/live.json" stdout
	expect_all_planted
}

test_each_fault_is_found_in_a_dump() {
	expect_status 1 check "$DUMPS/faulty.dump" --json
	expect_all_planted
}

test_each_fault_is_found_in_a_snapshot() {
	expect_status 1 check "$DUMPS/snapshot" --json
	expect_all_planted
	save_snapshot faulty.dump saved
	expect_status 1 check saved --json
	expect_all_planted
}

test_a_rule_accepts_a_modules_executable_memory_and_nothing_else() {
	local before
	expect_status 1 check "$DUMPS/faulty.dump" --json
	before=$(jq .summary.unexplained stdout)
	expect_jq '["code vp_stray"]' '[.sites[].rule // empty]'
	expect_status 1 check "$DUMPS/faulty.dump" --json --allow - <<<'code loop'
	expect_jq "[$before,0]" '[.summary.unexplained, (.accepted | length)]'
	expect_status 1 check "$DUMPS/faulty.dump" --json --allow - <<<'code vp_stray'
	expect_jq "[$((before - 1)),1]" '[.summary.unexplained, (.accepted | length)]'
}

test_no_name_and_no_other_mode_hides_memory_without_an_owner() {
	local page
	page=$(awk '$2 == "page" { print $1 }' "$DUMPS/planted")
	expect_status 1 check "$DUMPS/faulty.dump" --list code loop
	expect_status 1 check "$DUMPS/faulty.dump" --at "$(printf %#x $((page + 200)))"
	expect_match 'modified, unexplained: .* no owner' stdout
	expect_status 1 check "$DUMPS/sound.dump" --compare "$DUMPS/faulty.dump"
	expect_match '^FAILED: .*faulty.dump' <(head -n 1 stdout)
}

test_each_mode_and_form_gives_the_faults_their_verdict() {
	# shellcheck source=../verdict.sh
	. "$TOP/selftests/verdict.sh"
	save_snapshot sound.dump before
	STRIDE=2 expect_in_each_mode 1 "$DUMPS/faulty.dump" before \
		"$(awk '$2 == "page" { print $1 }' "$DUMPS/planted")" vfs_dedupe_file_range "${DISK[@]}"
}

test_a_snapshot_taken_without_the_image_cannot_pass() {
	expect_status 0 vmlinux-snapshot --live "$DUMPS/sound.dump" --root . -o bare
	expect_match 'cannot pass a check' stderr
	expect_status 2 check bare
}

test_1000_of_the_kernels_own_pointers_are_found() {
	cp "$DUMPS/sound.dump" dump
	python3 -B "$TOP/selftests/host/plant_pointers.py" "$DEBUG_VMLINUX" "$DUMPS/kallsyms" \
		"$(<"$DUMPS/data.physical")" dump | sort >planted
	expect_status 1 check dump --json
	jq -r '.sites[].address' stdout | sort >found
	expect_equal 1000 "$(comm -12 planted found | wc -l)" 'pointers found'
}

# The guest wrote this text behind the stray page's start, and behind the probes' slots.
test_a_snapshot_holds_no_secret() {
	grep -qaF 'vp: secret' "$DUMPS/faulty.dump"
	expect_no_match 'vp: secret|vp_sample: (writable|ro_after_init)' "$DUMPS/snapshot"
}

test_since_shows_a_change_in_a_bpf_program() {
	save_snapshot sound.dump before
	expect_status 0 check "$DUMPS/sound.dump" --json --diff --since before
	expect_jq '[]' '.sites + [.unchecked[] | select(.reason | test("bpf_prog"))]'
	expect_status 1 check "$DUMPS/faulty.dump" --json --since before
	expect_jq 1 '[.unchecked[] | select(.reason | test("since the snapshot, in bpf_prog"))] | length'
}

run_tests
