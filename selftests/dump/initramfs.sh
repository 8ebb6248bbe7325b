# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# For guests of $KERNEL that have no root but their initramfs, as they lack the disks' drivers.
# shellcheck source=host.sh
. "$(dirname "${BASH_SOURCE[0]}")/host.sh"

# add_program FILE: with the libraries of the guests' root that it needs.
add_program() {
	local libraries=$USERLAND/usr/lib/x86_64-linux-gnu
	install "$1" "$INITRAMFS/bin"
	"$libraries/ld-linux-x86-64.so.2" --library-path "$libraries" --list "$1" |
		sed -n 's/.* => \(.*\) (0x.*/\1/p' | xargs -d '\n' cp -t "$INITRAMFS/lib"
}

# begin_initramfs INIT: starts the tree $INITRAMFS.
begin_initramfs() {
	INITRAMFS=$DUMPS/initramfs
	install -D -t "$INITRAMFS/bin" "$USERLAND/usr/bin/busybox"
	install "$TOP/selftests/dump/$1" "$INITRAMFS/init"
	mkdir "$INITRAMFS/lib"
	ln -s lib "$INITRAMFS/lib64"
	add_program "$TOP/$GUEST_BUILD/bin/attach-bpf"
	add_program "$TOP/$GUEST_BUILD/bin/heartbeat"
}

# start_initramfs OPTION of vm/boot...
start_initramfs() {
	(cd "$INITRAMFS" && find . | cpio --quiet -o -H newc -R 0:0) >"$INITRAMFS.cpio"
	rm -r "$INITRAMFS"
	start_guest --initramfs "$INITRAMFS.cpio" "$@"
}
