#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# boots.sh A,B [OPTION of vm/boot...]: no false alarm, whatever the kernel chose at boot.
# A and B are mechanism:detail patterns, with . for a space, that must then be seen.
#
# run: quick 6.12 call-depth:counts,retpoline:call.depth,return:call_depth_return_thunk --cpu Skylake-Server --append "retbleed=stuff spectre_v2=retpoline"
# run: quick 6.1 smp-lock:one,retpoline:plain --cpu qemu64 --smp 1 --append "nokaslr mitigations=off"
# run: all 6.12 smp-lock:one,retpoline:plain --cpu core2duo --smp 1 --append "nokaslr mitigations=off"
# run: all 7.x call-depth:counts --cpu Skylake-Server --append "retbleed=stuff spectre_v2=retpoline"
# run: all 7.x retpoline:plain --cpu Nehalem --smp 1 --append "mitigations=off"
# run: all @quick retpoline:lfence,return:_return_thunk --cpu EPYC --append "retbleed=unret spectre_v2=retpoline,lfence"
# run: all clang retpoline:lfence,return:_return_thunk --cpu EPYC --append "retbleed=unret spectre_v2=retpoline,lfence"
# With lfence, 7.x itself warns as it patches.
# run: all 7.x return:_return_thunk --cpu EPYC-Rome --append "retbleed=unret"
# run: all @x86 return:srso_alias_return_thunk --cpu EPYC-Milan --append "spec_rstack_overflow=safe-ret"
# run: all @x86 return:its_return_thunk,return:plain --cpu Icelake-Server --append "indirect_target_selection=force"
# run: all 6.12 call-depth:counts --cpu Cascadelake-Server --append "indirect_target_selection=force indirect_target_selection=stuff spectre_v2=retpoline"
# run: all 6.1 return:retbleed_return_thunk --cpu EPYC-Rome --append "retbleed=unret spec_rstack_overflow=off"
# run: all 6.1 return:plain --cpu Opteron_G3
# run: all 6.1 alternative:pti --cpu Haswell --append "pti=on spectre_bhi=on"
# run: all @flavour retpoline:plain --cpu Broadwell --smp 1 --append "mitigations=off"
# run: all @arm64 alternative:. --cpu cortex-a53 --smp 1
# run: all @arm64 alternative:kvm_update_va_mask --cpu cortex-a72 --qemu -machine --qemu virtualization=on --append "nokaslr"
# run: all clang cfi:kCFI
# run: all clang cfi:FineIBT --append "cfi=fineibt"
# run: all clang cfi:off --append "cfi=off"
# run: all @ends alternative:. --uefi
# shellcheck source=../ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=../verify.sh
. "$(dirname "$0")/../verify.sh"
# shellcheck source=../dump/host.sh
. "$(dirname "$0")/../dump/host.sh"

WANTED=$1
shift
OPTIONS=$*

take_dump() {
	start_guest --memory 384M "$@" -- selftests/dump/in-guest booted
	await_guest ready
	control stop
	control physical "$(symbol linux_banner 3)" >"$DUMPS/banner.physical"
	dump elf dump
	finish_guest
}

use_dumps nothing take_dump "$@"

test_root() {
	expect_status 0 check "$DUMPS/dump" --json
	expect_jq '[]' '[.unchecked[] | select(.reason | test("^withheld") | not)][:5]'
	jq -c '.summary.mechanisms | map_values(.sites)' stdout
}

test_user() {
	check "$DUMPS/copy" --json >stdout 2>stderr && status=0 || status=$?
	expect_no_alarm "$status" '^withheld|^unconfirmed'
}

# No name may match arm64's hypervisor, which cannot be compared.
test_the_mode_asked_for_is_in_force() {
	local pair names=('kmem_cache_*' '*vfs_*' 'create_*')
	[[ $DEB_ARCH != amd64 ]] || names+=('entry_*')
	[[ $OPTIONS != *--uefi* ]] || expect_match '^systab$' "$DUMPS/efi"
	check "$DUMPS/dump" --diff --only "$(sed -E 's/:[^,]*//g' <<<"$WANTED")" "${names[@]}" >report
	for pair in ${WANTED//,/ }; do
		expect_match "^@@ .* @@ ${pair%%:*}: .*${pair#*:}" report
	done
}

test_a_changed_byte_is_found() {
	remake --flip "$(<"$DUMPS/banner.physical")" "$DUMPS/dump" changed
	expect_one_change changed "$(symbol linux_banner 3)"
}

run_tests
