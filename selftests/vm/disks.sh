# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154
# The disks that vm/boot gives a guest. initramfs-init and guest-init mount them, in this order.

# add_disk FILE OPTION: QEMU takes two commas for one.
add_disk() {
	qemu_options+=(-drive "if=virtio,format=raw,file=${1//,/,,},$2")
}

# add_kernel_disk NAME
add_kernel_disk() {
	local root=$CACHE/kernels/$1
	(
		lock "$root"
		[[ $root.img -nt $root/release ]] || make_image "$root" "$root.img"
	)
	add_disk "$root.img" readonly=on
}

# The guest finds the programs that were built for it where the machine's own are here.
copy_project() {
	local into=$1
	mkdir -p "$into/build/tools"
	tar -C "$TOP" -c Makefile VERSION README.md docs selftests tools/{gdb,completion,prometheus,systemd} \
		"build/$KERNEL"/{initramfs.cpio,module/vmlinux_proc.ko} | tar -C "$into" -x
	(cd "$TOP" && cp --parents -t "$into" tools/*.c "build/$KERNEL"/test-modules/*.ko)
	ln "$into/build/$KERNEL/module/vmlinux_proc.ko" "$into"
	cp -t "$into/tools" "$TOP/$GUEST_BUILD"/programs/*
	cp -r -t "$into/build/tools" "$TOP/$GUEST_BUILD"/{bin,process}
	chmod -R a+rX "$into"
}

# add_work_disk COMMAND...: only this one can be written to, and vm/control reads it.
add_work_disk() {
	local files=$scratch/work
	mkdir -m 755 "$files"
	copy_project "$files/project"
	cp -r --preserve=mode,timestamps "$out" "$files/out"
	chmod 755 "$files/out"
	{
		printf 'export %s=%q\n' KERNEL "$KERNEL" CONSOLE "$console" DEB_ARCH "$DEB_ARCH"
		printf '%s=%q\n' RELEASE "$RELEASE" HOST_TERM "${TERM:-}"
		echo "COMMAND=(${*@Q})"
		echo "OTHER_KERNELS=(${other_roots[*]@Q})"
	} >"$files/settings"
	[[ ! $keep ]] || : >"$files/changes"
	[[ ! -s $keep ]] || cp "$keep" "$files/changes"
	make_image "$files" "$control/work.img" 4096
	rm -rf "$files"
	add_disk "$control/work.img" cache=unsafe
}

add_disks() {
	local other other_roots=("${others[@]/#/$CACHE/kernels/}")
	add_disk "$USERLAND.img" readonly=on
	add_kernel_disk "$KERNEL"
	add_work_disk "$@"
	for other in "${others[@]}"; do add_kernel_disk "$other"; done
}

# read_work_disk FILE: prints nothing if there is none.
read_work_disk() {
	debugfs -c -R "cat $1" "$control/work.img" 2>/dev/null
}
