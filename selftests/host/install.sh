#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# `make install` and `make uninstall` into a DESTDIR, and the version's copies.
# run: quick 6.12
# shellcheck source=../ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=../vm/common.sh
. "$(dirname "$0")/../vm/common.sh"

select_kernel "$KERNEL"
locate_kernel
VERSION=$(<"$TOP/VERSION")
PROGRAMS=$(basename -s .c "$TOP"/tools/*.c)

# Runs make in a copy that has the harness's builds, and tells it not to redo them.
make_in_copy() {
	[[ -d copy ]] || {
		mkdir copy
		cp -r "$TOP"/{Makefile,VERSION,docs,tools,"build/$KERNEL/module/vmlinux_proc.ko"} copy
	}
	make -s -C copy -o module -o tools DESTDIR="$PWD/the root" "$@"
}

installed_files() {
	find 'the root' ! -type d -printf '/%P\n' | sort
}

# expected_files PREFIX [FILE...]
expected_files() {
	local program prefix=$1
	shift
	{
		for program in $PROGRAMS; do
			printf "$prefix/%s\n" "bin/$program" "share/man/man1/$program.1" \
				"share/bash-completion/completions/$program"
		done
		(cd "$TOP/tools/gdb" && printf "$prefix/share/vmlinux-proc/%s\n" ./*.py ./*/*.py | sed 's,/\./,/,')
		printf '%s\n' "$prefix"/lib/systemd/system/vmlinux-{verify,profile}.{service,timer} \
			"$prefix/lib/systemd/system/vmlinux-watch.service" \
			"$prefix"/share/vmlinux-proc/{vmlinux-alerts.yml,run-check} \
			"/lib/modules/$RELEASE/updates/vmlinux_proc.ko" "$@"
	} | sort
}

test_default_prefix() {
	local link=/etc/gdb/gdbinit.d/vmlinux-proc.py
	make_in_copy install
	diff <(expected_files /usr/local "$link") <(installed_files)
	expect_equal /usr/local/share/vmlinux-proc/vmlinux-proc.py "$(readlink "the root$link")"
	make_in_copy uninstall
	expect_equal '' "$(installed_files)" "what is left"
}

test_private_prefix() {
	make_in_copy install PREFIX='/opt/my tools'
	diff <(expected_files '/opt/my tools') <(installed_files)
	expect_match '^\s"/opt/my tools/bin/verify-vmlinux" ' \
		'the root/opt/my tools/lib/systemd/system/vmlinux-verify.service'
	make_in_copy uninstall PREFIX='/opt/my tools'
	expect_equal '' "$(installed_files)" "what is left"
}

test_uninstall_keeps_other_files() {
	make_in_copy install
	touch "the root/lib/modules/$RELEASE/updates/other.ko" 'the root/usr/local/bin/other'
	make_in_copy uninstall
	expect_equal "/lib/modules/$RELEASE/updates/other.ko /usr/local/bin/other" \
		"$(installed_files | xargs)"
}

test_versions_agree() {
	local program
	expect_equal "$VERSION" "$(modinfo -F version "$TOP/build/$KERNEL/module/vmlinux_proc.ko")"
	for program in $PROGRAMS; do
		expect_equal "$program $VERSION" "$("$TOP/tools/$program" --version)"
	done
	expect_match "^PACKAGE_VERSION=\"$VERSION\"$" "$TOP/dkms.conf"
	expect_match "^vmlinux-proc \($VERSION\) " <(head -n 1 "$TOP/debian/changelog")
	expect_match "^Version: +$VERSION$" "$TOP/packaging/vmlinux-proc.spec"
}

run_tests
