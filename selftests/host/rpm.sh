#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Builds the RPM packages, and uses what is in them.
# run: all 6.12
# shellcheck source=../ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=../vm/common.sh
. "$(dirname "$0")/../vm/common.sh"

select_kernel "$KERNEL"
locate_kernel
VERSION=$(<"$TOP/VERSION")
OUT=$(mktemp -d)
trap 'rm -rf "$OUT"' EXIT

unpack() {
	rpm2cpio "$OUT"/RPMS/*/"vmlinux-proc-$1-$VERSION"-*.rpm | cpio --quiet -id
}

# The libraries here are Debian's, of which rpm knows nothing.
test_the_packages_build() {
	expect_status 0 make -C "$TOP" rpm RPMDIR="$OUT" RPMFLAGS=--nodeps
}

test_the_programs_run() {
	local program
	unpack tools
	for program in $(basename -s .c "$TOP"/tools/*.c); do
		expect_equal "$program $VERSION" "$("usr/bin/$program" --version)"
		ls "usr/share/man/man1/$program".1* "usr/share/bash-completion/completions/$program" >/dev/null
	done
	expect_match '^\s"/usr/bin/verify-vmlinux"' usr/lib/systemd/system/vmlinux-verify.service
	[[ -f .$(readlink etc/gdbinit.d/vmlinux-proc.py) ]] || fail "gdb's link leads nowhere"
}

test_the_module_builds_from_its_package() {
	unpack dkms
	cd "usr/src/vmlinux-proc-$VERSION"
	expect_match "^PACKAGE_VERSION=\"$VERSION\"" dkms.conf
	use_toolchain
	expect_status 0 make module KDIR="$KDIR"
	expect_equal "$RELEASE" "$(modinfo -F vermagic vmlinux_proc.ko | cut -d " " -f 1)"
}

run_tests
