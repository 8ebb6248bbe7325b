# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# For tests on the build machine: files taken from a guest of $KERNEL, in $SAMPLE.
#   copy      cp /proc/vmlinux, with nothing traced
#   snapshot  root's snapshot, with tracers, probes and keys switched on
# shellcheck source=vm/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/vm/common.sh"

take_sample() (
	lock "$SAMPLE"
	[[ $SAMPLE/snapshot -nt $TOP/tools/vmlinux-snapshot &&
		$SAMPLE/snapshot -nt $TOP/build/$KERNEL/module/vmlinux_proc.ko &&
		$SAMPLE/snapshot -nt $TOP/build/$KERNEL/test-modules/vp_sample.ko ]] ||
		"$VM/boot" --no-build --kernel "$KERNEL" --out "$SAMPLE" "$@" -- \
			bash -ec '. selftests/ktap.sh; . selftests/verify.sh; save_sample'
)

# use_sample NAME [OPTION of vm/boot...]
use_sample() {
	select_kernel "$KERNEL"
	locate_kernel
	SAMPLE=$TOP/build/samples/$KERNEL-$1
	VMLINUZ=$KERNEL_ROOT/boot/vmlinuz-$RELEASE
	# shellcheck disable=SC2034
	DEBUG_VMLINUX=$KERNEL_ROOT/usr/lib/debug/boot/vmlinux-$RELEASE
	DISK=(--vmlinux "$VMLINUZ" --module-dir "$KERNEL_ROOT/lib/modules/$RELEASE"
		--module-dir "$TOP/build/$KERNEL")
	export PATH=$TOP/tools:$PATH DEBUGINFOD_URLS=
	shift
	take_sample "$@"
}

# check FILE [OPTION...]: a later --vmlinux overrides.
check() {
	verify-vmlinux "${DISK[@]}" --live "$@"
}
