#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# One verdict: each kind of finding and gap, from each kind of file, in each form of output.
# run: quick 6.12
# shellcheck source=../ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=../sample.sh
. "$(dirname "$0")/../sample.sh"
use_sample usual

VERDICTS=(explained unexplained incomplete)
FIRST_WORDS=(OK FAILED INCOMPLETE)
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
	cp "$SAMPLE/$1" file
	edit file "${@:2}"
}

# expect_everywhere STATUS CLEAN OPTION...: of ./file. CLEAN is the file before its change.
expect_everywhere() {
	local status=$1 verdict=${VERDICTS[$1]} run=(verify-vmlinux "${@:3}" --live)
	expect_status "$status" "${run[@]}" file --metrics-file metrics
	expect_match "^${FIRST_WORDS[status]}: " <(head -n 1 stdout)
	expect_match "^vmlinux_verdict\{verdict=\"$verdict\"\} 1" metrics
	expect_status "$status" "${run[@]}" file --metrics
	expect_match "^vmlinux_verdict\{verdict=\"$verdict\"\} 1" stdout
	expect_status "$status" "${run[@]}" file --json --list keys
	expect_jq "$verdict" .verdict
	expect_status "$status" "${run[@]}" file --json --since "$SAMPLE/$2"
	expect_jq "$verdict" .verdict
	expect_status "$status" "${run[@]}" file --json --compare file
	expect_jq "$verdict" .verdict
	# Whether the two differ too depends on the change.
	"${run[@]}" "$SAMPLE/$2" --json --compare file >stdout 2>stderr || true
	expect_jq $((status == 0)) 'if .verdict == "explained" then 1 else 0 end'
}

test_a_clean_kernel() {
	for source in copy snapshot; do
		ln -sf "$SAMPLE/$source" file
		expect_everywhere 0 "$source" "${DISK[@]}"
	done
}

test_a_changed_instruction() {
	for source in copy snapshot; do
		changed "$source" poke "$(address_of vp_sample_negate 8)" f4f4
		expect_everywhere 1 "$source" "${DISK[@]}"
	done
	expect_status 1 check file
	expect_match '^unexplained: .* vp_sample_negate' <(sed '/^mechanism/q' stdout)
}

test_the_same_with_its_file_deleted() {
	for source in copy snapshot; do
		changed "$source" poke "$(address_of vp_sample_negate 8)" f4f4
		expect_everywhere 2 "$source" "${STOCK[@]}"
	done
	expect_status 2 verify-vmlinux "${STOCK[@]}" --live file
	expect_equal 1 "$(cat stdout stderr | grep -c -e --module-dir)" 'lines of advice'
	expect_status 0 verify-vmlinux "${STOCK[@]}" --live file vmlinux loop
}

test_a_breakpoint_that_only_root_could_confirm() {
	local probed
	probed=$(check "$SAMPLE/snapshot" --json --diff --only kprobe vfs_unlink | jq -r '.sites[0].address')
	changed copy poke "$probed" cc
	expect_everywhere 2 copy "${DISK[@]}"
	expect_status 2 check file --at "$probed"
	expect_match 'Use sudo to confirm' stderr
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
