#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# ITS thunks. The kernel makes them only on a CPU with eIBRS, which QEMU does not
# emulate, so a debugger sets the two feature bits just before the kernel patches.
# run: all @quick
# run: all 7.x
# shellcheck source=../ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=../vm/common.sh
. "$(dirname "$0")/../vm/common.sh"
select_kernel "$KERNEL"
locate_kernel

feature() {
	cat "$KERNEL_ROOT"/usr/src/*common/arch/x86/include/asm/cpufeatures.h |
		sed -n "s/^#define X86_FEATURE_$1\s\+\(([^)]*)\).*/\1/p"
}

# set_feature NAME 0|1
set_feature() {
	local bit=$(($(feature "$1"))) bits
	for bits in boot_cpu_data.x86_capability cpu_caps_set; do
		echo "set var ${bits}[$((bit / 32))] = ${bits}[$((bit / 32))] & ~(1u << $((bit % 32))) | $2u << $((bit % 32))"
	done
}

test_thunks_are_confirmed_by_root_alone() {
	cat >commands <<-EOF
		target remote $PWD/gdb
		hbreak alternative_instructions
		continue
		$(set_feature RETPOLINE 0)
		$(set_feature INDIRECT_THUNK_ITS 1)
		detach
	EOF
	# shellcheck disable=SC2016
	"$VM/boot" --no-build --kernel "$KERNEL" --cpu Icelake-Server --out out \
		--append 'nokaslr indirect_target_selection=force' \
		--qemu -S --control "$PWD" -- bash -ec '
		. selftests/ktap.sh; . selftests/verify.sh; cd /out
		load_module; modprobe loop
		expect_clean --diff --only retpoline; mv stdout root
		AS=as_user expect_clean; mv stdout user
		read -r site live < <(jq -r "first(.sites[] | select(
			(.detail | test(\"ITS\")) and (.live | length) == 10)) | \"\(.address) \(.live)\"" root)
		thunk=$((site + 5 + (0x${live:8:2}${live:6:2}${live:4:2}${live:2:2} << 32 >> 32)))
		poke $((thunk + 2)) 90
		expect_status 1 verify --json' &
	wait_until test -S gdb
	gdb -nx -batch -x commands "$KERNEL_ROOT/usr/lib/debug/boot/vmlinux-$RELEASE" >gdb.log 2>&1
	wait $!
	thunks=$(jq '[.sites[] | select(.detail == "through an ITS thunk" and .checked == "state")] | length' out/root)
	echo "$thunks thunks"
	((thunks > 1000))
	expect_equal "$thunks" "$(jq '.unchecked | length' out/user)" unconfirmed
	# Its site is wrong, and its page is no longer one of thunks.
	expect_equal '[false,true]' "$(jq -c '[.sites[].detail | test("no owner")] | sort' out/stdout)" \
		'after changing a thunk'
}

run_tests
