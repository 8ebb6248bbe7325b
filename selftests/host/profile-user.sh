#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# User code in a profile, on a machine that has neither the processes nor their files.
# run: quick 6.12
# run: all 6.12-arm64
# shellcheck source=../ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=../profile/host.sh
. "$(dirname "$0")/../profile/host.sh"

capture checking user_profiles trixie jits programs probed node

# instructions_of FILTER: the listings that it selects, in ./listed as "SAMPLES TEXT".
instructions_of() {
	jq -r ".listings[] | select($1).instructions[] | \"\(.samples) \(.text)\"" stdout >listed
}

# small-jit ran as a program of that name, and printed when it changed the function.
expect_each_in_its_time() {
	local change
	change=$(sed -n "s/^$1 //p" "$CAPTURE/jits.txt")
	report jits --comm "$1" --time ",$change" --annotate '[f[]*'
	expect_jq "$2" '[.functions[] | select(.name | endswith("<jit>")).name] | join(",")'
	instructions_of '.samples > 0'
	expect_no_match '0x3ff' listed
	[[ ! $2 ]] || expect_match '0x1357' listed
	report jits --comm "$1" --time "$change," --annotate '* <jit>'
	expect_jq 'second <jit>' '[.functions[] | select(.name | endswith("<jit>")).name] | join(",")'
	expect_jq true '.functions[0] | .name == "second <jit>" and .uncaught // 0 < .samples / 4'
	instructions_of '.samples > 0'
	expect_match '^[0-9]+ (xor|eor).*0x3ff' listed
	expect_no_match '0x1357' listed
}

test_a_perf_map_names_each_function_for_its_own_time() {
	expect_each_in_its_time map 'first <jit>'
}

test_a_jitdump_does_too() {
	expect_each_in_its_time dump 'first <jit>'
}

test_a_map_in_other_namespaces_is_found() {
	expect_each_in_its_time contained 'first <jit>'
}

test_a_late_name_does_not_reach_back_to_other_code() {
	expect_each_in_its_time late ''
	expect_status 0 vmlinux-profile "$CAPTURE/jits" --comm late
	expect_match '^[0-9]{3,} samples are in JIT code that no perf map' stdout
}

test_no_sample_of_a_jit_is_lost() {
	report jits
	expect_jq "$(perf script --force -i "$CAPTURE/jits" -F ip,dso | grep -c 'perf-[0-9]*\.map')" \
		'[.functions[] | select(.module == "jit").samples] | add'
}

test_a_program_that_execs_and_is_deleted_keeps_its_code() {
	report programs --annotate 'hot::*'
	expect_jq '[]' .warnings
	expect_jq '["hot::multiply","shift"]' '[.functions[] | select(.module == "gone" and .share > 0.1).name] | sort'
	instructions_of '.module == "gone"'
	expect_match '0x1357' listed
	expect_status 0 vmlinux-profile "$CAPTURE/programs" --folded
	expect_match '^perl;.*Perl_' stdout
}

test_each_function_has_the_samples_that_perf_gave_it() {
	report programs
	jq -r '.functions[] | select(.module // "" | test("^(perl|kept|lib)")) | "\(.samples) \(.module) \(.name)"' stdout | sort >all
	awk '$4 == "[.]" && $3 ~ /^(perl|kept|lib)/ && $5 !~ /^0x|@plt/ { print $2, $3, $5 }' "$CAPTURE/programs.txt" |
		sed 's/(.*//' | sort >theirs
	(($(wc -l <theirs) > 5))
	# Of a function's several names in libc, the two choose different ones.
	diff <(sed -E 's/( lib\S+).*/\1/' theirs | sort) <(grep -vE ' \[|@plt' all | sed -E 's/( lib\S+).*/\1/' | sort)
}

test_the_file_with_that_build_id_gives_source_lines() {
	local program=$TOP/$GUEST_BUILD/bin/small-jit id
	id=$(readelf -n "$program" | sed -n 's/.*Build ID: //p')
	install -D "$program" "root/usr/lib/debug/.build-id/${id::2}/${id:2}.debug"
	expect_status 0 vmlinux-profile "$CAPTURE/programs" --annotate hot::multiply --comm built --root root
	expect_match 'small-jit\.c:[0-9]+' stdout
}

test_a_uprobe_is_marked_and_its_cost_has_an_owner() {
	report probed --annotate shift
	expect_jq true 'any(.listings[].instructions[]; .mechanism == "uprobe" and .patched and .on_disk)'
	expect_jq true '.causes[] | select(.name == "uprobes") | .owner | startswith("attach-uprobe[")'
}

test_user_functions_are_compared() {
	expect_status 0 vmlinux-profile "$CAPTURE/probed" --against "$CAPTURE/programs"
	expect_match '^hot::multiply .*%.*%' stdout
}

test_nodes_hot_loop() {
	report node --annotate '*checksum*'
	expect_jq true '.functions[0] | .module == "jit" and (.name | test("[*]checksum"))'
	instructions_of '.samples > 100'
	expect_match '(imul|mov).*0x3039' listed
}

test_nothing_but_code_is_saved() {
	expect_status 1 grep -r vp-secret "$CAPTURE"/{jits,programs,node}/kcore_dir
}

test_saving_again_keeps_what_was_caught() {
	cp -r "$CAPTURE/jits" p
	vmlinux-profile p --annotate '* <jit>' >before
	cp -r p other
	vmlinux-snapshot "${DISK[@]}" --live other --perf p
	vmlinux-profile p --annotate '* <jit>' | diff before -
}

run_tests
