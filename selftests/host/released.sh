#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# released.sh COMMIT KIND...: what a released version stored still opens, whole, and its JSON
# keys are still there. The release is built from this repository's history.
# run: all 6.12 36a9035 copy snapshot
# run: all 6.12 1296114 copy snapshot
# run: all 6.12 5537d4e copy snapshot profile allow-list
# shellcheck source=../ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=../capture.sh
. "$(dirname "$0")/../capture.sh"
# shellcheck source=../vm/debian.sh
. "$VM/debian.sh"

KINDS=" ${*:2} "

build_release() (
	local source=$TOP/build/released/$1 libraries=usr/lib/x86_64-linux-gnu
	mkdir -p "$source"
	git -C "$TOP" archive "$1" | tar -x -C "$source"
	# A release may link libkdumpfile. The guests have it for drgn, but not its headers.
	use_suite "$USERLAND_SUITE" amd64
	unpack_packages "$source" libkdumpfile-dev libkdumpfile10 >/dev/null
	make_for_guests -C "$source" -f tools/Makefile programs BIN=bin \
		CFLAGS='-O1 -w -isystem usr/include' LDFLAGS="-L$libraries" \
		PKG_CONFIG="env PKG_CONFIG_PATH=$libraries/pkgconfig pkg-config"
	use_toolchain
	make -s -j"$(nproc)" -C "$KDIR" M="$source" CC=gcc-12 modules
	cp -r "$source"/{bin,vmlinux_proc.ko} "$CAPTURE"
)

released() {
	build_release "$1"
	boot -- selftests/guest/lib/store-as-released "${@:2}"
}

RECIPE=$(declare -f build_release released) capture nothing released "$@"
use_the_guests_perf
DISK+=(--module-dir "$CAPTURE")

json_keys() {
	jq -r '[del(.sites[100:]) | paths | map(strings) | join(".")] | unique[]' "$1" | LC_ALL=C sort
}

# expect_as_then REPORT FILTER: ./stdout has that report's keys, and what the filter takes of it.
expect_as_then() {
	local key
	expect_jq "$(jq -c "$2" "$CAPTURE/$1")" "$2"
	LC_ALL=C comm -23 <(json_keys "$CAPTURE/$1") <(json_keys stdout) >gone
	while read -r key; do
		grep -qF "\`${key%.*}\` has no \`${key##*.}\`" "$TOP/CHANGELOG.md" ||
			fail "the key $key is gone, and the changelog has no upgrade step for it"
	done <gone
}

test_a_copy_and_a_snapshot_get_the_same_verdict_today() {
	local file
	for file in copy snapshot; do
		expect_status 0 check "$CAPTURE/$file" --json --diff
		expect_as_then "$file.json" '[(.summary.mechanisms | map_values(.sites)), (.unchecked | length)]'
	done
}

test_its_profile_gets_a_report() {
	expect_status 0 vmlinux-profile --json "$CAPTURE/profile"
	expect_jq "$(perf script --force -G -i "$CAPTURE/profile" -F event | wc -l)" '[.causes[].samples] | add'
	expect_jq true 'any(.causes[]; .group == "kernel")'
	if [[ $KINDS == *' profile '* ]]; then
		expect_as_then profile.json '[.causes[] | [.group, .name, .samples]] | sort'
	else
		expect_match 'holds code alone' stderr
	fi
}

test_its_allow_list_allows_the_same() {
	[[ $KINDS == *' allow-list '* ]] || { [[ ! -e $CAPTURE/allow-list ]] && return; }
	# That snapshot has no record of programs on cgroups and the like, so it cannot pass.
	expect_status 2 check "$CAPTURE/snapshot" --allow "$CAPTURE/allow-list" --json
	expect_match 'an earlier release took this snapshot' stderr
	expect_jq '[]' .not_allowed
	grep -v ' vfs_link ' "$CAPTURE/allow-list" >shorter
	expect_status 2 check "$CAPTURE/snapshot" --allow shorter
	expect_match '^not allowed: hook kprobe vfs_link ' stdout
}

run_tests
