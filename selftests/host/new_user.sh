#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Installs from the packages, with make, and with DKMS and the portable archive. Each time it
# uses what it has installed, and removes it again. With the packages it also runs the
# README's commands, and changes kernel. The guests' steps are in guest/new-user/steps.
# run: all 6.1
# shellcheck source=../ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=../dump/host.sh
. "$(dirname "$0")/../dump/host.sh"

SECOND=6.12
# The packages are built here, so they need this machine's own release of Debian.
FULL=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)-full
"$VM/build" "$KERNEL" "$FULL" && "$VM/build" "$SECOND" "$FULL" || exit

take_dump() {
	start_guest --memory 256M -- selftests/dump/in-guest idle
	await_guest ready
	dump elf vmcore
	finish_guest
}

use_dumps nothing take_dump

# Each case shows its log only if it fails.
quietly() {
	"$@" >log 2>&1 || fail "$* failed: $(tail -n 40 log)"
}

# in_guest KERNEL STEP: it starts with the root that the case's last guest has left.
in_guest() {
	cp "$TOP"/selftests/{ktap.sh,guest/new-user/steps,profile/hot.js} "$TOP/README.md" out
	basename -s .c "$TOP"/tools/*.c >out/programs
	ln -sfn "$CACHE/kernels/$KERNEL" out/first
	ln -sfn "$CACHE/kernels/$SECOND" out/second
	quietly "$VM/boot" --no-build --kernel "$1" --userland "$FULL" --with "$KERNEL" --with "$SECOND" \
		--memory 3G --out out --keep disk --append mitigations=off -- /out/steps "$2"
}

test_debian_packages() {
	mkdir out
	quietly env DEB_BUILD_OPTIONS="parallel=$(nproc)" make -C "$TOP" deb DEBDIR="$PWD/deb"
	expect_status 0 lintian --fail-on error,warning deb/*.changes
	cp deb/vmlinux-proc-{dkms,tools}_*.deb out
	cp "$DUMPS/vmcore" out
	in_guest "$KERNEL" install_packages
	in_guest "$SECOND" purge_packages
}

# The repository is made anew, so that work not yet committed is tested too.
bundle_project() {
	git init -q project
	(cd "$TOP" && git ls-files -coz --exclude-standard | tar -c --null --ignore-failed-read -T -) |
		tar -x -C project
	git -C project add .
	git -C project -c user.name=test -c user.email=test@localhost commit -qm test
	git -C project bundle create -q ../out/project.bundle HEAD
}

test_git_clone() {
	mkdir out
	bundle_project
	cp -r "$TOP/build/guest/${FULL%-full}-amd64/programs" out/built
	in_guest "$KERNEL" with_make
}

test_dkms_and_the_portable_archive() {
	mkdir out
	quietly make -C "$TOP" portable PORTABLEDIR="$PWD/out"
	bundle_project
	in_guest "$KERNEL" with_dkms
}

run_tests
