#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# No false alarm, whatever the kernel chose at boot. "vp_expect=A,B" on its command
# line lists mechanism:detail patterns (with . for a space) that must then be seen.
#
# run: quick 6.12 --cpu Skylake-Server --append "retbleed=stuff spectre_v2=retpoline vp_expect=call-depth:counts,retpoline:call.depth,return:call_depth_return_thunk"
# run: quick 6.1 --cpu qemu64 --smp 1 --append "nokaslr mitigations=off vp_expect=smp-lock:one,retpoline:plain"
# run: all 6.12 --cpu core2duo --smp 1 --append "nokaslr mitigations=off vp_expect=smp-lock:one,retpoline:plain"
# run: all 7.x --cpu Skylake-Server --append "retbleed=stuff spectre_v2=retpoline vp_expect=call-depth:counts"
# run: all 7.x --cpu Nehalem --smp 1 --append "mitigations=off vp_expect=retpoline:plain"
# run: all @quick --cpu EPYC --append "retbleed=unret spectre_v2=retpoline,lfence vp_expect=retpoline:lfence,return:_return_thunk"
# run: all clang --cpu EPYC --append "retbleed=unret spectre_v2=retpoline,lfence vp_expect=retpoline:lfence,return:_return_thunk"
# With lfence, 7.x itself warns as it patches.
# run: all 7.x --cpu EPYC-Rome --append "retbleed=unret vp_expect=return:_return_thunk"
# run: all @x86 --cpu EPYC-Milan --append "spec_rstack_overflow=safe-ret vp_expect=return:srso_alias_return_thunk"
# run: all @x86 --cpu Icelake-Server --append "indirect_target_selection=force vp_expect=return:its_return_thunk,return:plain"
# run: all 6.12 --cpu Cascadelake-Server --append "indirect_target_selection=force indirect_target_selection=stuff spectre_v2=retpoline vp_expect=call-depth:counts"
# run: all 6.1 --cpu EPYC-Rome --append "retbleed=unret spec_rstack_overflow=off vp_expect=return:retbleed_return_thunk"
# run: all 6.1 --cpu Opteron_G3 --append "vp_expect=return:plain"
# run: all 6.1 --cpu Haswell --append "pti=on spectre_bhi=on vp_expect=alternative:pti"
# run: all @flavour --cpu Broadwell --smp 1 --append "mitigations=off vp_expect=retpoline:plain"
# run: all @arm64 --cpu cortex-a53 --smp 1 --append "vp_expect=alternative:."
# run: all @arm64 --cpu cortex-a72 --qemu -machine --qemu virtualization=on --append "nokaslr vp_expect=alternative:kvm_update_va_mask"
# run: all clang --append "vp_expect=cfi:kCFI"
# run: all clang --append "cfi=fineibt vp_expect=cfi:FineIBT"
# run: all clang --append "cfi=off vp_expect=cfi:off"
# run: all kasan --append "vp_expect=alternative:."
# run: all no-vt --append "vp_expect=alternative:."
# shellcheck source=../ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=../verify.sh
. "$(dirname "$0")/../verify.sh"

test_root() {
	load_module
	insmod "$TEST_MODULES/vp_sample.ko"
	modprobe loop
	echo 1 >/sys/module/vp_sample/parameters/flip
	set_tracer function 'vfs_mkdir vp_sample_work'
	expect_clean
	jq -c '.summary.mechanisms | map_values(.sites)' stdout
}

test_user() {
	AS=as_user expect_clean
}

# No name may match arm64's hypervisor, which cannot be compared.
test_the_mode_asked_for_is_in_force() {
	wanted=$(sed -n 's/.*vp_expect=\(\S*\).*/\1/p' /proc/cmdline)
	[[ $wanted ]]
	verify --diff --only "$(sed -E 's/:[^,]*//g' <<<"$wanted")" 'kmem_cache_*' '*vfs_*' \
		'create_*' 'entry_*' >report
	for pair in ${wanted//,/ }; do
		expect_match "^@@ .* @@ ${pair%%:*}: .*${pair#*:}" report
	done
}

run_tests
