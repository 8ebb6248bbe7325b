# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# For guests of $KERNEL that have no root but their initramfs, which is made in $DUMPS.
# shellcheck source=host.sh
. "$(dirname "${BASH_SOURCE[0]}")/host.sh"

# add_program FILE: with the libraries that it needs.
add_program() {
	install "$1" "$INITRAMFS/bin"
	ldd "$1" | grep -o '/\S*' | xargs cp --parents -t "$INITRAMFS"
}

# begin_initramfs INIT: starts the tree $INITRAMFS.
begin_initramfs() {
	INITRAMFS=$DUMPS/initramfs
	install -D /bin/busybox "$INITRAMFS/bin/busybox"
	install "$TOP/selftests/dump/$1" "$INITRAMFS/init"
	add_program "$TOP/build/tools/bin/attach-bpf"
}

pack_initramfs() {
	(cd "$INITRAMFS" && find . | cpio --quiet -o -H newc -R 0:0) >"$INITRAMFS.cpio"
}

# boot_initramfs 'KERNEL ARGUMENTS' OPTION...: becomes QEMU.
boot_initramfs() {
	exec timeout 1800 qemu-system-x86_64 -nodefaults -display none -no-reboot -smp 2 \
		-accel tcg,thread=single -kernel "$VMLINUZ" -initrd "$INITRAMFS.cpio" \
		-append "console=ttyS0 loglevel=5 panic=-1 panic_on_warn=1 no_timer_check init_on_alloc=0 cryptomgr.notests $1" \
		"${@:2}"
}
