#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# --list features, keys and calls, --compare, and the names in listings.
# run: quick 6.12
# run: all 6.1
# run: all 7.x
# shellcheck source=../ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=../sample.sh
. "$(dirname "$0")/../sample.sh"

use_sample usual

test_every_feature_has_a_name() {
	expect_status 0 check "$SAMPLE/snapshot" --list features --json
	expect_schema verify-vmlinux
	expect_jq '[]' '[.features[].name | select(test("^feature "))]'
	expect_jq '[true,false,false]' '[.features[] | select(.name | IN("popcnt", "pti", "xenpv")).on]'
}

# With --root, the names come from the kernel's own header.
test_our_names_agree_with_the_header() {
	local header=("$KERNEL_ROOT"/usr/src/*/arch/x86/include/asm/cpufeatures.h) sites state name
	check "$SAMPLE/snapshot" --list features | tr -s ' ' | sort >ours
	check "$SAMPLE/snapshot" --root "$KERNEL_ROOT" --list features | tr -s ' ' | sort >theirs
	! cmp -s ours theirs || fail "the header was not used"
	# Later headers have renamed this one. The rest are those that /proc/cpuinfo spells otherwise.
	sed -i 's/ amd_fast_cppc$/ fast_cppc/' theirs && sort -o theirs theirs
	while read -r sites state name; do
		name=$(sed -nE "s/^#define X86_FEATURE_(\w+).*\"$name\".*/\L\1/p" "${header[0]}")
		expect_match "^ ?$sites $state $name\$" theirs
	done < <(comm -23 ours theirs)
}

test_the_sites_of_a_copy_tell_the_features() {
	check "$SAMPLE/snapshot" --list features --json >root.json
	expect_status 0 check "$SAMPLE/copy" --list features --json
	expect_jq '[true,false]' '[.features[] | select(.name | IN("popcnt", "pti")).on]'
	# shellcheck disable=SC2016
	expect_jq '[]' --slurpfile root root.json \
		'[.features[] | select(.on != null) | {name, on}] - [$root[0].features[] | {name, on}]'
}

test_keys_have_state_default_and_sites() {
	expect_status 0 check "$SAMPLE/snapshot" --list keys --json
	expect_schema verify-vmlinux
	expect_jq '[[true,false]]' '[.keys[] | select(.name == "tracepoint kmem_cache_free") | [.on, .default]]'
	expect_jq '[[false,false]]' '[.keys[] | select(.name == "sched_feat_keys[LB_MIN]") | [.on, .default]]'
	expect_jq '[[true,true]]' '[.keys[] | select(.name == "sched_feat_keys[TTWU_QUEUE]") | [.on, .default]]'
	expect_jq '[]' '[.keys[].name | select(test("\\+0x"))]'
	expect_jq true 'any(.keys[]; .name | test("^pr_debug __kobject_del:[0-9]+$"))'
}

test_calls_have_their_targets() {
	expect_status 0 check "$SAMPLE/snapshot" --list calls --json vp_sample
	expect_schema verify-vmlinux
	expect_jq '["vp_sample_negate [vp_sample]"]' '[.calls[] | select(.name | startswith("vp_sample_call")).target]'
}

test_a_decision_works_as_a_name() {
	local sites
	sites=$(check "$SAMPLE/snapshot" --list keys --json | jq '.keys[] | select(.name == "tracepoint kmalloc").sites')
	expect_status 0 check "$SAMPLE/snapshot" --diff --json key:kmalloc
	expect_jq "$sites" '[.sites[] | select(.detail == "tracepoint kmalloc is on")] | length'
	expect_status 0 check "$SAMPLE/snapshot" --diff 'sched_feat_keys[LB_MIN]' popcnt vp_sample_call
	expect_match '^key sched_feat_keys\[LB_MIN\] is off, with [0-9]+ sites?$' stdout
	expect_match '^@@ .* alternative: popcnt$' stdout
	expect_match '^@@ .* static-call: vp_sample_call ' stdout
	expect_status 2 check "$SAMPLE/snapshot" --diff feature:sched_schedstats
}

test_a_kernel_does_not_differ_from_itself() {
	expect_status 0 check "$SAMPLE/snapshot" --compare "$SAMPLE/snapshot"
	expect_equal 1 "$(wc -l <stdout)"
}

test_compare_names_what_was_switched_on() {
	expect_status 1 check "$SAMPLE/copy" --compare "$SAMPLE/snapshot" --json
	expect_schema verify-vmlinux
	expect_jq '[]' '[.differences[] | select(.kind == "feature")]'
	expect_status 1 check "$SAMPLE/copy" --compare "$SAMPLE/snapshot" --diff
	expect_match '^key tracepoint kmalloc: off -> on, [0-9]+ sites$' stdout
	expect_match '^ftrace: none -> on: function_trace_call, [0-9]+ sites$' stdout
	expect_match '^livepatch: none -> replaced by vp_livepatch, 1 site$' stdout
	expect_match '^module vp_livepatch: absent -> loaded$' stdout
	expect_status 1 check "$SAMPLE/copy" --compare "$SAMPLE/snapshot"
	(($(wc -l <stdout) < 24)) || fail "more than a screen"
}

test_compare_does_not_pass_with_a_part_missing() {
	objcopy -R .text.loop "$SAMPLE/snapshot" partial 2>/dev/null
	expect_status 2 check "$SAMPLE/snapshot" --compare partial
	expect_match 'the check of partial is incomplete' stderr
}

test_instructions_read_as_in_objdump() {
	local start
	start=0x$(awk '$3 == "vfs_read" { print $1 }' "$SAMPLE/kallsyms")
	# The last instruction may be cut short.
	objdump -dw --start-address="$start" --stop-address="$(printf '%#x' $((start + 0x40000)))" \
		"$SAMPLE/snapshot" | head -n -1 | "$TOP/build/tools/bin/spell-like-objdump" >differences
	expect_match '^[0-9]{5,} instructions$' differences
	expect_equal '' "$(head -n -1 differences | head)" "objdump's, and ours"
}

run_tests
