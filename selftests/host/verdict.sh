#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# One verdict: each kind of finding and gap, from each kind of file, in each form of output.
# The argument thins the combinations out.
# run: quick 6.12 5
# run: all 6.12 1
# shellcheck source=../ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=../sample.sh
. "$(dirname "$0")/../sample.sh"
# shellcheck source=../verdict.sh
. "$(dirname "$0")/../verdict.sh"
use_sample usual

STRIDE=${1:-1}
STOCK=(--vmlinux "$VMLINUZ" --module-dir "$KERNEL_ROOT/lib/modules/$RELEASE")

edit() {
	python3 "$TOP/selftests/host/live_file.py" "$@"
}

# address_of NAME [OFFSET]
address_of() {
	printf '%#x' $((0x$(awk -v name="$1" '$3 == name && !seen++ { print $1 }' "$SAMPLE/kallsyms") + ${2:-0}))
}

# changed SOURCE VERB ARGUMENT...: makes ./file.
changed() {
	rm -rf file
	cp "$SAMPLE/${1/profile/snapshot}" file
	edit file "${@:2}"
	[[ $1 == profile ]] || return 0
	cp "$SAMPLE/perf.data" folder
	vmlinux-snapshot "${DISK[@]}" --live file --perf folder
	rm file && mv folder file
}

# expect_of_each_source STATUS SOURCES SYMBOL BYTES OPTION...: with those bytes in that symbol.
expect_of_each_source() {
	local source place
	place=$(address_of "$3" 8)
	for source in $2; do
		changed "$source" poke "$place" "$4"
		expect_in_each_mode "$1" file "$SAMPLE/${source/profile/snapshot}" "$place" "$3" "${@:5}"
	done
}

test_a_clean_kernel() {
	expect_of_each_source 0 'copy snapshot profile' vfs_rmdir '' "${DISK[@]}"
}

test_a_changed_instruction() {
	expect_of_each_source 1 'copy snapshot profile' vp_sample_negate f4f4 "${DISK[@]}"
	expect_status 1 check file
	expect_match '^unexplained: .* vp_sample_negate' <(sed '/^mechanism/q' stdout)
}

test_a_changed_constant() {
	expect_of_each_source 1 'copy snapshot profile' linux_banner 00 "${DISK[@]}"
}

test_a_changed_module_whose_file_was_deleted() {
	expect_of_each_source 2 'copy snapshot profile' vp_sample_negate f4f4 "${STOCK[@]}"
	expect_status 2 verify-vmlinux "${STOCK[@]}" --live file
	expect_equal 1 "$(cat stdout stderr | grep -c -e --module-dir)" 'lines of advice'
	expect_status 0 verify-vmlinux "${STOCK[@]}" --live file vmlinux loop
}

test_a_breakpoint_that_only_root_could_confirm() {
	local probed
	probed=$(check "$SAMPLE/snapshot" --json --diff --only kprobe vfs_unlink | jq -r '.sites[0].address')
	changed copy poke "$probed" cc
	expect_in_each_mode 2 file "$SAMPLE/copy" "$probed" vfs_unlink "${DISK[@]}"
	expect_status 2 check file --at "$probed"
	expect_match 'Use sudo to confirm' stderr
}

test_a_hook_that_is_not_allowed() {
	local mode
	: >nothing
	for mode in --strict '--diff --only kprobe' '--list hooks' "--since $SAMPLE/snapshot"; do
		# shellcheck disable=SC2086
		expect_verdict 3 check "$SAMPLE/snapshot" --allow nothing $mode
	done
}

test_no_damage_hides_a_change() {
	local source
	for source in copy snapshot; do
		changed "$source" poke "$(address_of vp_sample_negate 8)" f4f4
		survive_mutations file
	done
	changed profile poke "$(address_of linux_banner 8)" 00
	survive_mutations file/kcore_dir/kcore file
}

test_a_file_that_only_says_that_a_module_has_left() {
	changed snapshot poke "$(address_of vp_sample_negate 8)" f4f4
	edit file disown 0
	expect_status 2 check file
	expect_match 'holds its code, but says that it was unloaded' stderr
}

test_a_gap_survives_being_stored() {
	objcopy --rename-section .return_sites=.future_sites "$TOP/build/$KERNEL/test-modules/vp_sample.ko" vp_sample.ko
	local files=(--module-dir . "${DISK[@]}")
	expect_status 2 verify-vmlinux "${files[@]}" --live "$SAMPLE/snapshot"
	expect_status 0 vmlinux-snapshot "${files[@]}" --live "$SAMPLE/snapshot" -o stored
	expect_match 'cannot pass a check' stderr
	vmlinux-snapshot "${DISK[@]}" --live stored -o again 2>stderr
	expect_status 2 check again
	expect_match future_sites stderr
}

test_since_wants_the_same_boot() {
	local id
	id=$(check "$SAMPLE/snapshot" --json | jq -r .boot_id | tr -d -)
	changed snapshot rewrite "$id" "$(printf %032d 1)"
	expect_status 2 check "$SAMPLE/snapshot" --since file
	expect_match 'of another boot' stderr
	expect_status 2 check "$SAMPLE/snapshot" --since "$SAMPLE/snapshot" --list keys
}

test_a_file_does_not_certify_itself() {
	cp "$SAMPLE/perf.data" profile
	vmlinux-snapshot "${DISK[@]}" --live "$SAMPLE/snapshot" --perf profile
	expect_status 0 check profile
	expect_status 2 verify-vmlinux --live profile
	expect_match 'found no image' stderr
	expect_status 2 verify-vmlinux --live profile --vmlinux "$VMLINUZ" loop
}

test_only_files_that_others_cannot_change_are_found() {
	local file mode
	cp "$TOP/build/$KERNEL"/{module,test-modules}/*.ko .
	python3 "$TOP/selftests/host/rewrap.py" payload "$VMLINUZ" >vmlinux
	chmod 644 ./*
	for file in vp_sample.ko vmlinux .; do
		expect_status 0 verify-vmlinux "${STOCK[@]:2}" --live "$SAMPLE/copy"
		mode=$(stat -c %a "$file")
		chmod o+w "$file"
		expect_status 2 verify-vmlinux "${STOCK[@]:2}" --live "$SAMPLE/copy"
		expect_match 'other users can change' <(cat stdout stderr)
		expect_status 0 verify-vmlinux "${STOCK[@]:2}" --live "$SAMPLE/copy" --module-dir . --vmlinux vmlinux
		chmod "$mode" "$file"
	done
}

test_live_patches_are_found_where_their_tools_keep_them() {
	local store run=(verify-vmlinux "${STOCK[@]}" --root root --live "$SAMPLE/copy")
	mkdir root
	expect_status 2 "${run[@]}"
	for store in {var,usr}/lib/kpatch/"$RELEASE" var/snap/canonical-livepatch/common/payload; do
		install -Dm 644 -t "root/$store" "$TOP/build/$KERNEL"/{module,test-modules}/*.ko
		expect_status 0 "${run[@]}"
		rm -r root/*
	done
}

test_our_own_module_is_found_beside_the_program() {
	install -D -t tree/tools "$TOP/tools/verify-vmlinux"
	install -m 644 -t tree "$TOP/build/$KERNEL/module/vmlinux_proc.ko"
	expect_status 0 tree/tools/verify-vmlinux --root "$KERNEL_ROOT" --live "$SAMPLE/copy" \
		--module-dir "$TOP/build/$KERNEL/test-modules"
}

test_a_range_of_absurd_size_is_refused() {
	changed copy withhold_all "$(address_of vfs_read)"
	expect_status 2 timeout 60 verify-vmlinux "${DISK[@]}" --live file
}

run_tests
