# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034,SC2154
# The virtual machine that vm/boot starts: its QEMU, its CPU and its firmware.

# These features, random user addresses and zeroed allocations are slow to emulate.
QUICK_CPU=max,la57=off,erms=off,fsrm=off,avx=off,avx2=off
QUICK_ARM64_CPU=max,pauth-impdef=on,sve=off
QUICK_BOOT='norandmaps init_on_alloc=0 cryptomgr.notests'

# fetch_qemu PACKAGE...: sets QEMU_TREE. Debian 12's QEMU corrupts the flags of a guest
# that perf samples, so every machine gets the same, newer one.
fetch_qemu() {
	QEMU_TREE=$("$VM/fetch-tree" "$PINNED_SUITE" amd64 host "$@")
	export QEMU_MODULE_DIR=$QEMU_TREE/usr/lib/x86_64-linux-gnu/qemu
}

choose_x86() {
	fetch_qemu qemu-system-x86 ${uefi:+ovmf}
	console=ttyS0
	machine=("$QEMU_TREE/usr/bin/qemu-system-x86_64" -L "$QEMU_TREE/usr/share/qemu"
		-L "$QEMU_TREE/usr/share/seabios" -vga std)
	[[ ! $uefi ]] || machine+=(-bios "$QEMU_TREE/usr/share/ovmf/OVMF.fd")
	if [[ ! $cpu && -w /dev/kvm ]] && grep -qwE 'vmx|svm' /proc/cpuinfo; then
		machine+=(-accel kvm -cpu host)
	else
		[[ ${cpu:-emulated} != emulated ]] || cpu=$QUICK_CPU
		machine+=(-accel "tcg,thread=$threads" -cpu "$cpu")
	fi
}

choose_arm64() {
	fetch_qemu qemu-system-arm ${uefi:+qemu-efi-aarch64}
	console=ttyAMA0
	[[ $cpu != emulated ]] || cpu=$QUICK_ARM64_CPU,pmu=off
	machine=("$QEMU_TREE/usr/bin/qemu-system-aarch64" -machine 'virt,gic-version=max'
		-accel "tcg,thread=$threads" -cpu "${cpu:-$QUICK_ARM64_CPU}")
	[[ ! $uefi ]] || machine+=(-bios "$QEMU_TREE/usr/share/qemu-efi-aarch64/QEMU_EFI.fd")
}

# Sets $machine to QEMU's first words, and $console. A CPU model asked for by name is
# emulated, to be the same everywhere.
choose_machine() {
	if [[ $DEB_ARCH == arm64 ]]; then choose_arm64; else choose_x86; fi
}
