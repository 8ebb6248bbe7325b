#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# However vmlinux-snapshot --perf is run, perf still opens the recording, and so does
# vmlinux-profile.
# run: quick 6.12
# shellcheck source=../ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=../sample.sh
. "$(dirname "$0")/../sample.sh"

use_sample usual
use_the_guests_perf

save_with() {
	vmlinux-snapshot --live "$SAMPLE/snapshot" --perf "$1"
}

expect_whole_profile() {
	expect_equal 'p p/data p/kcore_dir p/kcore_dir/kallsyms p/kcore_dir/kcore p/kcore_dir/modules' \
		"$(find p* | LC_ALL=C sort | xargs)"
	cmp "$SAMPLE/perf.data" p/data
	expect_status 0 perf evlist -i p
}

test_a_member_stands_for_its_folder() {
	local name
	cp "$SAMPLE/perf.data" p
	ln -s p/data link
	for name in p p/data p/ ./p/../p/data link p/kcore_dir; do
		save_with "$name"
		expect_whole_profile
	done
	(cd p && save_with data)
	expect_whole_profile
}

test_runs_at_once() {
	local round runs run
	for ((round = 0; round < 4; round++)); do
		rm -rf p
		cp "$SAMPLE/perf.data" p
		runs=()
		for run in 1 2 3; do save_with p & runs+=($!); done
		for run in "${runs[@]}"; do wait "$run"; done
		expect_whole_profile
	done
}

test_a_recording_that_is_merely_called_data() {
	cp "$SAMPLE/perf.data" data
	save_with data
	expect_status 0 perf evlist -i data
	[[ -e data/kcore_dir/kcore && ! -e kcore_dir ]]
}

test_a_buried_recording_is_pointed_out() {
	mkdir -p p/data
	cp "$SAMPLE/perf.data" p/data/data
	expect_status 2 save_with p
	expect_match 'its data is a folder' stderr
	expect_status 0 save_with p/data
	expect_status 0 perf evlist -i p/data
}

test_the_folder_is_all_that_a_report_needs() {
	cp "$SAMPLE/perf.pipe" p
	vmlinux-snapshot "${DISK[@]}" --live "$SAMPLE/snapshot" --perf p -o code
	expect_status 0 vmlinux-profile --json p --annotate vfs_read
	expect_schema vmlinux-profile
	expect_jq "$(perf script -i p -F event | wc -l)" '[.causes[].samples] | add'
	expect_jq '[]' '.warnings | map(select(.text | test("files could not be had, such as /usr") | not))'
	expect_jq true 'any(.listings[0].instructions[]; .cause == "function tracer" and (.on_disk | test("__fentry__")))'
	expect_status 0 check p --json
	expect_jq "$(check code --json | jq -c .summary.mechanisms)" .summary.mechanisms
}

test_a_damaged_digest_is_worked_out_again() {
	local at
	cp "$SAMPLE/perf.data" p
	vmlinux-snapshot "${DISK[@]}" --live "$SAMPLE/snapshot" --perf p
	vmlinux-profile p --json --annotate vfs_read >whole
	at=$(LC_ALL=C grep -obUaP '\x04\x00QVVMLINUX_PROFILE' p/kcore_dir/kcore | cut -d : -f 1)
	head -c 4096 /dev/zero | dd of=p/kcore_dir/kcore oflag=seek_bytes seek=$((at + 200)) conv=notrunc status=none
	vmlinux-profile p --json --annotate vfs_read | cmp whole -
}

test_a_report_needs_no_perf() {
	cp "$SAMPLE/perf.data" p
	save_with p
	expect_status 0 env PATH= "$TOP/tools/vmlinux-profile" p --json --metrics-file metrics
	expect_jq "$(perf script -i p -F period | awk '{ sum += $1 } END { print NR, sum }')" '"\(.samples) \(.period)"'
	expect_equal 1.000 "$(awk '/^vmlinux_profile_share/ { sum += $NF } END { printf "%.3f", sum }' metrics)"
	expect_status 2 vmlinux-profile p --comm nobody --metrics-file metrics
	[[ ! -e metrics ]]
}

# refused REGEX ARGUMENT...
refused() {
	expect_status 2 vmlinux-profile "${@:2}"
	expect_match "$1" stderr
	expect_no_match . stdout
}

test_what_cannot_be_reported_gets_the_reason() {
	refused 'No such file.*put -- before a command' p
	cp "$SAMPLE/perf.data" p
	refused 'no code is saved with it.*vmlinux-snapshot --perf' p
	save_with p
	refused 'no samples of cycles' p -e cycles
	refused 'not a list of CPUs' p --cpu 3-1
	refused 'not a span of time' p --time 5
	refused 'no function called vp_none' p --annotate vp_none
	truncate -s 1000 p/data
	refused 'cut short' p
	cp "$SAMPLE/perf.user" p/data
	refused 'no sample of cpu-clock:u is in the kernel' p
	cp "$SAMPLE/perf.data" p/data
	truncate -s 1M p/kcore_dir/kcore
	refused 'kcore is damaged' p
}

run_tests
