#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The releases that Debian offers only as images, while they run. There are no headers
# to build the module with, so root checks them through /proc/kcore.
# run: all @series
# skip: 6.19 all_modules_are_explained
# skip: 7.0 all_modules_are_explained
# skip: 7.1 all_modules_are_explained
# shellcheck source=../ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=../dump/initramfs.sh
. "$(dirname "$0")/../dump/initramfs.sh"
# shellcheck source=../verify.sh
. "$(dirname "$0")/../verify.sh"

add_modules() {
	local folder=$KERNEL_ROOT/lib/modules/$RELEASE
	: >"$INITRAMFS/names"
	[[ -d $folder/kernel ]] || return 0
	mkdir -p "$INITRAMFS"/{lib/modules,kmod}
	cp -a "$folder" "$INITRAMFS/lib/modules"
	depmod -b "$INITRAMFS" "$RELEASE"
	add_program "$USERLAND/usr/bin/kmod"
	ln -s /bin/kmod "$INITRAMFS/kmod/modprobe"
	ln -s /bin/kmod "$INITRAMFS/kmod/rmmod"
	modules_to_try "$folder" | tee "$DUMPS/names" >"$INITRAMFS/names"
}

run_guest() {
	begin_initramfs series-live-init
	add_program "$TOP/$GUEST_BUILD/programs/verify-vmlinux"
	install -D -t "$INITRAMFS/boot" "$VMLINUZ"
	add_modules
	start_initramfs --cpu Nehalem --qemu -serial --qemu "file:$DUMPS/out.tar"
	wait "$GUEST"
	tar -C "$DUMPS" -xf "$DUMPS/out.tar"
}

use_dumps checking run_guest

# expect_passed RUN [REASON]: nothing is unchecked, except for that reason. Leaves ./stdout.
expect_passed() {
	cp "$DUMPS/$1.json" stdout
	expect_equal 0 "$(<"$DUMPS/$1.status")" "$1: $(head -n 40 "$DUMPS/$1.errors" stdout); status"
	# shellcheck disable=SC2016
	expect_jq '[]' --arg allowed "${2:-^$}" '[.unchecked[] | select(.reason | test($allowed) | not)][:5]'
}

test_modules_and_programs_may_come_and_go() {
	for run in {1..5}; do
		expect_passed "churn-$run" unloaded
	done
	echo "$(wc -l <"$DUMPS/flips") flips"
	(($(wc -l <"$DUMPS/flips") >= 5))
}

test_function_tracer_on_everything() {
	(($(<"$DUMPS/function.count") > 10000))
	expect_passed function
}

test_function_graph() {
	(($(<"$DUMPS/function_graph.count") > 10))
	expect_passed function_graph
}

test_all_modules_are_explained() {
	[[ -d $KERNEL_ROOT/lib/modules/$RELEASE/kernel ]] || skip 'Debian offers no modules'
	local loaded tried
	loaded=$(wc -l <"$DUMPS/modules") tried=$(wc -l <"$DUMPS/names")
	echo "$loaded of $tried modules loaded"
	((loaded > tried / 2))
	expect_passed modules
}

run_tests
