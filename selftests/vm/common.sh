# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034
# Paths and the kernel list, for the scripts that run on the build machine.

VM=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd -P)
TOP=${VM%/selftests/vm}
CACHE=${VMLINUX_PROC_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/vmlinux_proc}
export VMLINUX_PROC_CACHE=$CACHE
PATH=$PATH:/usr/sbin:/sbin
# Every guest has the programs of this suite, whichever its kernel is from.
USERLAND_SUITE=bookworm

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

# Sets RELEASE and KDIR, once the selected kernel has been fetched, and USERLAND
# to the guest's own programs, if it cannot run this machine's.
locate_kernel() {
	USERLAND=''
	[[ $DEB_ARCH == amd64 ]] || USERLAND=$CACHE/trees/$USERLAND_SUITE-$DEB_ARCH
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

# make_tools ARGUMENT...: two makes at once would write the same archive.
make_tools() (
	lock "$TOP/build/build"
	make -s -j"$(nproc)" -C "$TOP" -f tools/Makefile "$@"
)
