# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034
# Paths and the kernel list, for the scripts that run on the build machine.

VM=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd -P)
TOP=${VM%/selftests/vm}
CACHE=${VMLINUX_PROC_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/vmlinux_proc}
export VMLINUX_PROC_CACHE=$CACHE
PATH=$PATH:/usr/sbin:/sbin
# QEMU comes from this suite, whatever the machine is, and by default so do the guests' programs.
PINNED_SUITE=trixie

say() {
	echo "$*" >&2
}

die() {
	say "${0##*/}: $*"
	exit 2
}

without_comments() {
	sed -e 's/[[:space:]]*#.*//' -e '/^$/d' "$@"
}

# The rows of kernels.list, then those of the kernels that import-kernel has added.
kernel_rows() {
	without_comments "$VM/kernels.list"
	cat "$CACHE"/kernels/own-*/row 2>/dev/null || true
}

# Prints the kernels that a word stands for: NAME, or @SET.
kernels_named() {
	kernel_rows | awk -v word="$1" \
		'$1 "" == word || index("," $5 ",", "," substr(word, 2) ",") && word ~ /^@/ { print $1 }'
}

# Sets SUITE, DEB_ARCH, ORIGIN, SETS and KERNEL_ROOT for the kernel named.
select_kernel() {
	KERNEL=$1
	read -r _ SUITE DEB_ARCH ORIGIN SETS < <(kernel_rows | awk -v name="$1" '$1 "" == name') ||
		die "no kernel is called '$1'; see selftests/vm/kernels.list."
	KERNEL_ROOT=$CACHE/kernels/$KERNEL
}

# select_userland [NAME]: sets USERLAND to a guest's root, and GUEST_BUILD to the folder of
# the programs that are built for it. fetch-userland has the names.
select_userland() {
	local name=${1:-$PINNED_SUITE} kind=base
	[[ $name != *-* ]] || kind=${name#*-}
	USERLAND_SUITE=${name%-*}
	USERLAND=$CACHE/trees/$USERLAND_SUITE-$DEB_ARCH-$kind
	GUEST_BUILD=build/guest/$USERLAND_SUITE-$DEB_ARCH
}

# Prints CONFIG_NAME=VALUE for each option that the selected kernel is built with here.
wanted_options() {
	sed -n -e 's/^# \(CONFIG_[^ ]*\) is not set$/\1=n/' -e '/^CONFIG_/p' \
		"$VM"/configs/{base,"$KERNEL"}.config | tac | awk -F= '!seen[$1]++' | tac
}

# Sets RELEASE and KDIR, once the selected kernel has been fetched.
locate_kernel() {
	RELEASE=$(<"$KERNEL_ROOT/release")
	KDIR=$KERNEL_ROOT/usr/src/linux-headers-$RELEASE
}

# Sets up the environment in which kbuild finds the located kernel's compiler.
use_toolchain() {
	[[ ! -e $KERNEL_ROOT/toolchain ]] || PATH=$(realpath "$KERNEL_ROOT/toolchain")/usr/bin:$PATH
	[[ $DEB_ARCH != arm64 ]] || export CROSS_COMPILE=aarch64-linux-gnu-
}

# Holds a lock until the script ends, as parallel tests share what it guards.
lock() {
	mkdir -p "$(dirname "$1")"
	exec {LOCK}>"$1.lock"
	flock "$LOCK"
}

# make_image FOLDER IMAGE [SPARE MiB]: a sparse ext4 disk on which root owns those files.
# It has only features that the oldest kernel knows, and that cost an emulated CPU little.
make_image() {
	local size
	size=$(du -sm "$1" | cut -f 1)
	rm -f "$2.new"
	truncate -s $((size * 3 / 2 + ${3:-64}))M "$2.new"
	fakeroot mke2fs -q -t ext4 -b 4096 -I 256 -i $((${3:-0} ? 262144 : 16384)) -m 0 \
		-O none,extent,dir_index,filetype,flex_bg,large_file,sparse_super,uninit_bg \
		-E nodiscard,lazy_itable_init -d "$1" "$2.new"
	mv "$2.new" "$2"
}

# make_for_guests ARGUMENT...: with the compiler and the libraries of the selected userland,
# so that nothing of this machine gets in.
make_for_guests() {
	local triplet=x86_64-linux-gnu compiler=gcc tree
	[[ $DEB_ARCH == amd64 ]] || triplet=aarch64-linux-gnu compiler=gcc-aarch64-linux-gnu
	tree=$("$VM/fetch-tree" "$USERLAND_SUITE" amd64 host "$compiler") || return
	PATH=$tree/usr/bin:$PATH PKG_CONFIG_SYSROOT_DIR=$USERLAND PKG_CONFIG_PATH='' \
		PKG_CONFIG_LIBDIR=$USERLAND/usr/lib/$triplet/pkgconfig:$USERLAND/usr/share/pkgconfig \
		make -s -j"$(nproc)" CC="$triplet-gcc --sysroot=$USERLAND" AR="$triplet-ar" \
		CPPFLAGS= LDFLAGS= "$@"
}

# make_tools ARGUMENT...: two makes at once would write the same archive.
make_tools() (
	lock "$TOP/build/build"
	make -s -j"$(nproc)" -C "$TOP" -f tools/Makefile "$@"
)
