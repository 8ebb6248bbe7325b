#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The archive of `make portable`, in a Debian 11 that has only glibc 2.31, sh and coreutils.
# run: all 6.12
# shellcheck source=../ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=../dump/host.sh
. "$(dirname "$0")/../dump/host.sh"
# shellcheck source=../vm/debian.sh
. "$VM/debian.sh"

# The loader would split a list of paths at the colon.
FOLDER='/opt/my tools: new'

take_dumps() {
	start_guest --memory 640M -- selftests/dump/in-guest with_snapshot
	await_guest ready
	control stop
	dump elf elf
	dump kdump-zlib kdump
	finish_guest
}

make_bare_tree() (
	set -e
	mkdir -p "$BARE"/{proc,dev,tmp,dumps,kernel,built,"$FOLDER"}
	use_suite bullseye amd64
	unpack_packages "$BARE" libc6 dash coreutils >/dev/null
	make -s -C "$TOP" portable PORTABLEDIR="$BARE/tmp"
	tar -C "$BARE$FOLDER" --strip-components=1 -xf "$BARE"/tmp/vmlinux-proc-*.tar.gz
	ln -s "$FOLDER"/bin/{verify-vmlinux,vmlinux-profile,vmlinux-snapshot,vmlinux-stat} "$BARE/usr/bin"
)

in_bare_tree() {
	# shellcheck disable=SC2016
	unshare -rm sh -ec 'mount --rbind /proc "$1/proc"; mount --rbind /dev "$1/dev"
		mount --bind "$2" "$1/dumps"; mount --bind "$3" "$1/kernel"; mount --bind "$4" "$1/built"
		root=$1; shift 4; exec chroot "$root" env PATH=/usr/bin:/bin TMPDIR=/tmp "$@"' - \
		"$BARE" "$DUMPS" "$KERNEL_ROOT" "$TOP/build/$KERNEL" "$@"
}

THERE=(--vmlinux /kernel/boot/vmlinuz-RELEASE --module-dir /kernel/lib/modules/RELEASE --module-dir /built)

check_there() {
	in_bare_tree verify-vmlinux "${THERE[@]/RELEASE/$RELEASE}" --live "$@"
}

use_dumps saving take_dumps
BARE=$(mktemp -d)
trap 'rm -rf "$BARE"' EXIT
make_bare_tree >&2

test_the_tree_is_too_old_for_the_usual_build() {
	[[ -e $BARE/lib/x86_64-linux-gnu/libc-2.31.so ]] || fail "no glibc 2.31"
	cp "$TOP/tools/verify-vmlinux" "$BARE/tmp"
	expect_status 127 in_bare_tree /tmp/verify-vmlinux --version
}

test_each_program_starts() {
	local program
	for program in $(basename -s .c "$TOP"/tools/*.c); do
		expect_status 0 in_bare_tree "$program" --version
		expect_equal "$program $(<"$TOP/VERSION")" "$(cat stdout stderr)"
	done
}

test_a_snapshot_and_dumps_get_the_same_verdict() {
	local file
	for file in snapshot elf kdump; do
		check "$DUMPS/$file" --json --diff >here.json
		expect_status 0 check_there "/dumps/$file" --json --diff
		expect_same_sites here.json
	done
}

test_a_changed_byte_is_found() {
	local offset
	offset=$(objdump -F --disassemble=vfs_mkdir "$DUMPS/snapshot" |
		sed -n 's/.*<vfs_mkdir> (File Offset: \(0x[0-9a-f]*\)):$/\1/p')
	cp "$DUMPS/snapshot" "$BARE/tmp/changed"
	printf '\364' | dd of="$BARE/tmp/changed" bs=1 seek=$((offset + 10)) conv=notrunc status=none
	expect_status 1 check_there /tmp/changed
	expect_match vfs_mkdir stdout
}

test_a_snapshot_is_made_from_a_dump() {
	expect_status 0 in_bare_tree vmlinux-snapshot "${THERE[@]/RELEASE/$RELEASE}" \
		--live /dumps/kdump -o /tmp/made
	expect_status 0 check "$BARE/tmp/made"
}

# On this machine, which has libdebuginfod and OpenSSL to be loaded by mistake.
test_no_library_of_the_machine_is_loaded() {
	DEBUGINFOD_URLS=file://$PWD LD_DEBUG=libs LD_DEBUG_OUTPUT=$PWD/loader expect_status 0 \
		"$BARE$FOLDER/bin/verify-vmlinux" "${DISK[@]}" --live "$DUMPS/kdump" --diff vfs_mkdir
	sed -n '/calling init: .*\/opt\/my tools/,$ s/.*calling init: //p' "$(grep -l libZydis loader.*)" >loaded
	expect_match libdebuginfod loaded
	expect_status 1 grep -vF "$FOLDER/lib/" loaded
}

test_each_library_has_its_licence() {
	local library package
	cd "$BARE$FOLDER"
	for library in lib/*.so*; do
		package=$(awk -v name="${library#lib/}" '$1 == name { print $2 }' licenses/SOURCES)
		case $library in
		lib/libcrypto.* | lib/libdebuginfod.*) (($(stat -c %s "$library") < 32768)) ;;
		*) [[ -f licenses/$package ]] || fail "no licence for $library" ;;
		esac
	done
	expect_match 'LESSER GENERAL PUBLIC' licenses/LGPL-2.1
}

run_tests
