#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Finding a machine's files by build ID, in a tree given as --root, and the cache.
# run: quick 6.12
# run: all 6.1
# shellcheck source=../ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=../sample.sh
. "$(dirname "$0")/../sample.sh"
use_sample usual
umask 022

MODULES=root/lib/modules/$RELEASE
CACHE_FOLDER=root/var/cache/vmlinux-verify
LOOP=$(modinfo -b "$KERNEL_ROOT" -k "$RELEASE" -n loop)

# The files of all the sample's modules but loop.
OTHERS=$(mktemp -d)
trap 'rm -rf "$OTHERS"' EXIT
check "$SAMPLE/copy" --list modules --json | jq -r '.modules[] | select(.name != "loop").file' |
	xargs -d '\n' cp -t "$OTHERS"

build_id() {
	readelf -nW "$1" | sed -n 's/.*Build ID: //p'
}

# put FILE PATH
put() {
	install -Dm644 "$1" "$2"
}

# A machine with the kernel, and of its modules only ./loop, which is not yet in place.
make_root() {
	put "$VMLINUZ" "root/boot/vmlinuz-$RELEASE"
	mkdir -p "$MODULES" root/var/cache
	xz -dcf "$LOOP" >loop
}

verify() {
	verify-vmlinux --live "$SAMPLE/copy" --root root --module-dir "$OTHERS" --verbose "$@"
}

expect_image() {
	expect_status 0 verify vmlinux
	expect_equal "$1" "$(sed -n 's/^verify-vmlinux: using //p' stderr | head -n 1)" 'the image used'
}

expect_loop_from() {
	expect_status 0 verify
	expect_no_match 'module loop' stdout
	grep -qxF "verify-vmlinux: using $1" stderr || fail "$1 was not used: $(<stderr)"
}

# failing SYSCALL PATH COMMAND...: as if the disk had failed there.
failing() {
	strace -o /dev/null -e "inject=$1:error=EIO" -P "$PWD/$2" "${@:3}"
}

# As root, it gives up only the right to read all files.
as_plain_user() {
	local drop=-dac_override,-dac_read_search
	((EUID)) || set -- setpriv --bounding-set "$drop" --inh-caps "$drop" "$@"
	"$@"
}

test_images_of_distributions_and_boot_loaders() {
	local id=0123456789abcdef0123456789abcdef
	for path in "efi/$id/$RELEASE/linux" "boot/efi/opensuse/$RELEASE/linux-$id" \
		"usr/lib/modules/$RELEASE/vmlinuz" "boot/kernel-$RELEASE" boot/vmlinuz-lts \
		"boot/ostree/fedora-$id/vmlinuz-$RELEASE" "boot/EFI/nixos/$id-linux-bzImage.efi" \
		"efi/EFI/Gentoo/kernel-$RELEASE.efi" boot/efi/EFI/Pop_OS-1/vmlinuz.efi \
		boot/firmware/kernel8.img run/booted-system/kernel 'efi/any name/at all'; do
		put "$VMLINUZ" "root/$path"
		expect_image "root/$path"
		rm -r root
	done
}

test_a_useless_image_does_not_hide_a_good_one() {
	make_root
	mv "root/boot/vmlinuz-$RELEASE" root/boot/zz
	head -c 2000000 "$VMLINUZ" >"root/boot/vmlinuz-$RELEASE"
	mkfifo "$MODULES/vmlinuz"
	cp "$SAMPLE/snapshot" "root/boot/vmlinux-$RELEASE"
	expect_image root/boot/zz
	rm root/boot/zz
	expect_status 2 verify
	tail -n 1 stderr >error
	expect_match "vmlinuz-.*: it is cut short" error
}

test_links_resolve_inside_the_root() {
	make_root
	put loop root/store/loop
	mv "root/boot/vmlinuz-$RELEASE" root/store/image
	mkdir root/usr && mv root/lib root/usr && ln -s /usr/lib root/lib
	ln -s /store/loop "root/usr/lib/modules/$RELEASE/loop.ko"
	ln -s ../../../../../store/image "root/boot/vmlinuz-$RELEASE"
	expect_loop_from "$MODULES/loop.ko"
	expect_status 0 verify --vmlinux "root/boot/vmlinuz-$RELEASE" --module-dir "$MODULES" loop
	ln -sf "$VMLINUZ" "root/boot/vmlinuz-$RELEASE"
	expect_status 2 verify
	expect_match 'found no image' stderr
	expect_status 2 verify --root missing
	expect_match 'missing: No such file.*--root takes a folder' stderr
}

test_unpacked_packages_with_debug_info() {
	ln -s "$KERNEL_ROOT" root
	expect_status 0 verify --root root/ --diff vfs_mkdir loop
	expect_match 'DWARF for root/boot/vmlinuz.*: root/usr/lib/debug/' stderr
	expect_match 'fs/namei\.c:[0-9]+' stdout
	expect_match 'drivers/block/loop\.c:[0-9]+' stdout
}

test_a_module_under_any_name() {
	make_root
	for name in updates/dkms/loop-current.ko extra/other.ko.xz loop.ko.orig misc/driver; do
		put loop "$MODULES/$name"
		[[ $name != *.xz ]] || xz -0 <loop >"$MODULES/$name"
		expect_loop_from "$MODULES/$name"
		rm "$MODULES/$name"
	done
}

test_a_module_without_a_file_opens_no_other_module() {
	strace -o calls -e trace=openat,openat2 verify-vmlinux --live "$SAMPLE/copy" \
		--root "$KERNEL_ROOT" >stdout || (($? == 2))
	expect_match '^unchecked: module vp_sample: no vp_sample.ko' stdout
	expect_match '/loop\.ko' calls
	expect_no_match '/xfs\.ko' calls
}

# make_useless KIND: from ./loop, to standard output.
make_useless() {
	case $1 in
	cut) head -c 20000 loop ;;
	cut-xz) xz -0 <loop >packed && head -c 5000 packed ;;
	empty) ;;
	debug-only) objcopy --only-keep-debug loop changed && cat changed ;;
	stripped) strip -o changed loop && cat changed ;;
	esac
}

test_a_useless_module_file_fails_unless_there_is_a_good_one() {
	make_root
	for kind in cut:'cut short' cut-xz:'damaged or cut short' empty:empty \
		debug-only:'only debug info' stripped:stripped; do
		make_useless "${kind%:*}" >"$MODULES/loop.ko"
		expect_status 2 verify
		expect_match "module loop: cannot use .*loop.ko: .*${kind#*:}" stdout
		put loop "$MODULES/extra/good.ko"
		expect_loop_from "$MODULES/extra/good.ko"
		rm "$MODULES/extra/good.ko"
	done
}

test_damage_counts_only_if_the_file_may_be_the_modules() {
	make_root
	make_useless cut-xz >"$MODULES/unrelated.ko.xz"
	expect_status 0 verify vmlinux
	mv "$MODULES"/{unrelated,loop-current}.ko.xz
	expect_status 2 verify vmlinux
	rm "$MODULES/loop-current.ko.xz"
	head -c -3000 loop >"$MODULES/unrelated.ko"
	expect_status 2 verify
	expect_match 'module loop: cannot use .*unrelated.ko: it is cut short' stdout
}

test_an_io_error_is_not_a_missing_file() {
	local run=(verify-vmlinux --live "$SAMPLE/copy" --root root)
	make_root
	put loop "$MODULES/extra/other.ko"
	mkdir root/efi && mv root/boot/vmlinuz-* root/efi/linux
	for fault in "pread64 $MODULES/extra/other.ko" "getdents64 $MODULES/extra" \
		'mmap,read,pread64 root/efi/linux' 'getdents64 root/efi'; do
		# shellcheck disable=SC2086
		expect_status 2 failing $fault "${run[@]}"
		cat stdout stderr >all
		expect_match 'Input/output error' all
		expect_no_match 'found no image|no loop.ko' all
	done
}

# In a file that is mapped, as the image is, an I/O error arrives as SIGBUS.
test_a_lost_page_leaves_no_metrics() {
	local run=(verify-vmlinux "${DISK[@]}" --live "$SAMPLE/copy" --metrics-file metrics)
	expect_status 0 "${run[@]}"
	[[ -s metrics ]]
	expect_status 2 strace -o /dev/null -e inject=close:signal=BUS -P "$VMLINUZ" "${run[@]}"
	expect_match 'became unreadable' stderr
	[[ ! -e metrics ]]
}

test_a_refusal_is_not_a_missing_file() {
	make_root
	install -m 0 loop "$MODULES/loop.ko"
	expect_status 2 as_plain_user verify-vmlinux --live "$SAMPLE/copy" --root root
	expect_match 'module loop: cannot use .*: Permission denied' stdout
}

test_the_cache_outlasts_an_upgrade() {
	make_root
	put "$LOOP" "$MODULES/${LOOP##*/}"
	expect_status 0 verify --json
	[[ ! -e $CACHE_FOLDER ]] || fail 'a plain run wrote a cache'
	jq .summary stdout >before
	expect_status 0 verify --cache "$CACHE_FOLDER"
	: >"$CACHE_FOLDER/$(build_id loop).ko"
	expect_status 0 verify --cache "$CACHE_FOLDER"
	rm -r root/boot root/lib
	expect_loop_from "$CACHE_FOLDER/$(build_id loop).ko"
	expect_status 0 verify --cache "$CACHE_FOLDER" --json
	jq .summary stdout | diff before -
}

test_the_cache_evicts_its_oldest_copies_and_nothing_else() {
	local old=0000000000000000.ko recent=1111111111111111.vmlinuz
	make_root
	mkdir -m 755 cache
	truncate -s 125M cache/{"$old","$recent",notes.ko}
	touch -d '3 days ago' cache/notes.ko
	touch -d '2 days ago' "cache/$old"
	expect_status 0 verify --cache cache vmlinux
	expect_equal "$(printf '%s\n' "$recent" "$(build_id "$SAMPLE/copy").vmlinuz" notes.ko | sort)" \
		"$(find cache -type f -size +4M -printf '%f\n' | sort)"
}

test_a_full_disk_leaves_no_half_copy_and_the_check_goes_on() {
	make_root
	(trap '' XFSZ && ulimit -f 1000 && expect_status 0 verify --cache cache vmlinux)
	expect_match 'cannot keep a copy of .* in cache: File too large' stderr
	expect_equal '' "$(find cache -type f ! -name '*.ko')"
}

test_the_cache_shows_no_more_than_the_original_and_trusts_no_stranger() {
	make_root
	chmod 700 root/boot
	chmod 755 .
	put loop "$MODULES/loop.ko"
	expect_status 0 verify --cache "$CACHE_FOLDER"
	expect_equal 600 "$(stat -c %a "$CACHE_FOLDER"/*.vmlinuz)"
	expect_equal 644 "$(stat -c %a "$CACHE_FOLDER/$(build_id loop).ko")"
	rm -r root/boot
	chmod o+w "$CACHE_FOLDER"
	expect_status 2 verify
	expect_match 'found no image' stderr
	expect_status 2 verify --cache "$CACHE_FOLDER"
	expect_match 'other users can write to it' stderr
}

run_tests
