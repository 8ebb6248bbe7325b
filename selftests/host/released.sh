#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# What a released version stored still opens, whole, and its JSON keys are still there.
# The release is built from this repository's history. docs/format.md lists the commits.
# run: all 6.12 36a9035
# run: all 6.12 1296114
# shellcheck source=../ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=../vm/common.sh
. "$(dirname "$0")/../vm/common.sh"

COMMIT=$1
OLD=$TOP/build/released/$COMMIT
select_kernel "$KERNEL"
locate_kernel

# verdict TREE FILE: by the verifier of that tree.
verdict() {
	"$1/tools/verify-vmlinux" --json --diff --live "$OLD/stored/$2" \
		--vmlinux "$KERNEL_ROOT/boot/vmlinuz-$RELEASE" \
		--module-dir "$KERNEL_ROOT/lib/modules/$RELEASE" --module-dir "$OLD/build/$KERNEL"
}

json_keys() {
	jq -r '[del(.sites[100:]) | paths | map(strings) | join(".")] | unique[]' "$1" | LC_ALL=C sort
}

test_the_release_stores_a_copy_and_a_snapshot() {
	rm -rf "$OLD/stored" # an earlier run's profile is of another boot
	mkdir -p "$OLD"
	git -C "$TOP" archive "$COMMIT" | tar -x -C "$OLD"
	"$OLD/selftests/vm/boot" --kernel "$KERNEL" --out "$OLD/stored" -- \
		bash -ec '. selftests/ktap.sh; . selftests/verify.sh; (save_sample)
			cp /out/perf.data /out/profile && vmlinux-snapshot --perf /out/profile'
	[[ -s $OLD/stored/copy && -s $OLD/stored/snapshot ]]
}

test_they_get_the_same_verdict_today() {
	local file counts='[(.summary.mechanisms | map_values(.sites)), (.unchecked | length)]'
	for file in copy snapshot; do
		verdict "$OLD" "$file" >then.json
		verdict "$TOP" "$file" >now.json
		expect_equal "$(jq -c "$counts" then.json)" "$(jq -c "$counts" now.json)" "$file"
		expect_equal '' "$(LC_ALL=C comm -23 <(json_keys then.json) <(json_keys now.json))" 'keys that are gone'
	done
}

test_its_profile_gets_a_report() {
	expect_status 0 "$TOP/tools/vmlinux-profile" --json "$OLD/stored/profile"
	expect_match 'holds code alone' stderr
	expect_jq "$(perf script --force -i "$OLD/stored/profile" -F event | wc -l)" '[.causes[].samples] | add'
	expect_jq true 'any(.causes[]; .group == "kernel")'
}

run_tests
