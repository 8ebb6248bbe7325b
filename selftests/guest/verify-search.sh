#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Finding the kernel where each distribution puts it.
# run: quick 6.1
# run: all @ends
# shellcheck source=../ktap.sh
. "$(dirname "$0")/../ktap.sh"

RELEASE=$(uname -r)
VMLINUZ=$KERNEL_ROOT/boot/vmlinuz-$RELEASE

# The kernel's own tree is hidden, so the modules are left out.
expect_found_at() {
	mkdir -p "$(dirname "$1")"
	ln -s "${2:-$VMLINUZ}" "$1"
	expect_status 0 verify-vmlinux --verbose vfs_read
	rm "$1"
	expect_equal "${1#/usr}" "$(sed -nE 's,.* using (/usr)?,,p' stderr | head -n 1)" 'the image used'
}

as_nobody() {
	setpriv --reuid nobody --regid nogroup --clear-groups "$@"
}

test_module_not_loaded() {
	expect_status 2 as_nobody verify-vmlinux
	expect_match 'modprobe|insmod' stderr
}

test_boot_of_debian_and_ubuntu() {
	insmod "$MODULE" gid="$(id -g nobody)"
	cp "$MODULE" .
	if [[ $DEB_ARCH == arm64 ]]; then
		# The hypervisor's memory cannot be read, and that alone fails --strict.
		expect_status 0 verify-vmlinux --verbose
		expect_equal '' "$(sed -n '/^unchecked: /{/withheld/!p}' stdout)" unchecked
	else
		expect_status 0 verify-vmlinux --strict --verbose
	fi
	expect_match "using /boot/vmlinuz-" stderr
	expect_match "using ./vmlinux_proc.ko" stderr
}

test_nothing_found() {
	mount -t tmpfs tmpfs /boot
	mount -t tmpfs tmpfs /lib/modules
	expect_status 2 verify-vmlinux --verbose
	expect_match 'nothing at /boot/' stderr
	expect_match 'found no image of Linux .*a reboot is pending.*--vmlinux' stderr
}

test_an_image_that_only_root_can_read() {
	trap 'rm -rf /boot/*' EXIT
	install -m 600 "$VMLINUZ" /boot
	expect_status 2 as_nobody verify-vmlinux
	expect_match "/boot/vmlinuz-.*: Permission denied; use sudo" stderr
	install -d -m 700 /boot/efi
	mv /boot/vmlinuz-* /boot/efi
	expect_status 2 as_nobody verify-vmlinux
	expect_match 'cannot look at /boot/efi.*: Permission denied; use sudo' stderr
}

test_fedora_suse_arch_and_build_trees() {
	echo 'not a kernel' >"/boot/vmlinuz-$RELEASE"
	expect_found_at "/usr/lib/modules/$RELEASE/vmlinuz"
	expect_found_at /boot/vmlinuz-linux
	expect_found_at "/efi/0123abcd/$RELEASE/linux"
	expect_found_at "/lib/modules/$RELEASE/build/arch/x86/boot/bzImage"
}

test_debug_packages() {
	id=$(readelf -nW /proc/vmlinux | sed -n 's/.*Build ID: //p')
	expect_found_at "/usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug" "$DEBUG_VMLINUX"
	expect_found_at "/usr/lib/debug/lib/modules/$RELEASE/vmlinux" "$DEBUG_VMLINUX"
}

run_tests
