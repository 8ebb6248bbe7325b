#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The reports on profiles from two boots, on a machine that has neither that kernel nor its
# files.
# run: all 6.12
# shellcheck source=../ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=../profile/host.sh
. "$(dirname "$0")/../profile/host.sh"

capture checking profiles mitigations=off fast
FAST=$CAPTURE/fast
capture checking profiles "$STUFFED" slow traced changing
PROFILES=$CAPTURE
ln -sfn "$FAST" "$PROFILES/fast"

# expect_share GROUP CONDITION
expect_share() {
	expect_jq true ".groups[] | select(.group == \"$1\") | (.share $2) // .share"
}

# samples NAME FIELDS [OPTION...]: one line for each.
samples() {
	perf script --force --hide-call-graph -i "$PROFILES/$1" -F "$2" "${@:3}"
}

samples_by_perf() {
	awk -v name="$1" '$4 == name { sum += $2 } END { print sum + 0 }' by_perf
}

test_mitigations_show_only_where_they_are_on() {
	report slow
	expect_share mitigation '> 0.15'
	expect_share tracing '< 0.01'
	expect_jq '["call-depth","return thunk"]' '[.causes[] | select(.option == "retbleed=stuff").name] | sort'
	report fast
	expect_share mitigation '< 0.02'
}

test_a_timer_names_what_it_cannot_see() {
	report slow
	expect_jq true 'any(.unseen[]; .name == "PTI" and .option == "pti=")'
	expect_jq true 'all(.causes[], .groups[]; .share_low <= .share and .share <= .share_high)'
	report fast
	expect_jq '[]' .unseen
}

test_filters_agree_with_perf() {
	local from to
	report changing --comm 'd?'
	expect_jq "$(samples changing comm,event | grep -c '^ *dd .*cpu-clock')" .samples
	read -r from to < <(samples slow time --ns | sed -n '100p; 300p' | tr -d : | xargs)
	report slow --time "$from,$to"
	expect_jq "$(perf script -i "$PROFILES/slow" --time "$from,$to" -G -F time | wc -l)" .samples
	expect_status 2 vmlinux-profile "$PROFILES/slow" --cpu 0
	expect_match 'Record with -a or --sample-cpu' stderr
}

test_each_sample_has_one_cause_and_none_is_unknown() {
	local name list
	for name in slow fast traced changing; do
		report "$name"
		for list in groups causes functions; do
			expect_jq "$(samples "$name" event | grep -cE '(cpu|task)-clock')" "[.${list}[].samples] | add"
		done
		expect_share unknown '== 0'
	done
}

test_each_thunk_has_the_samples_that_perf_gives_it() {
	local name count
	report slow
	perf report --force --stdio --no-children -g none -n --sort sym -i "$PROFILES/slow" >by_perf 2>/dev/null
	jq -r '.functions[] | select(.name | test("_thunk")) | "\(.name) \(.samples)"' stdout >thunks
	expect_match '^call_depth_return_thunk ' thunks
	while read -r name count; do
		expect_equal "$(samples_by_perf "$name")" "$count" "$name"
	done <thunks
	expect_jq "$(samples_by_perf call_depth_return_thunk)" '.causes[] | select(.name == "return thunk").samples'
}

test_tracers_show_with_their_generated_code() {
	report traced --annotate '*_trampoline*'
	expect_share tracing '> 0.05'
	expect_jq true 'any(.causes[]; .group == "tracing" and .name == "function tracer" and .share > 0.03)'
	expect_jq true 'any(.causes[]; .group == "tracing" and (.name | startswith("bpf_trampoline")))'
	expect_jq 'tracefs current_tracer' '.causes[] | select(.name == "function tracer").owner'
	jq -r '.listings[] | .instructions[].text' stdout >listed
	expect_match '^call .*<function_trace_call>' listed
	expect_match '^call .*<bpf_prog_' listed
	expect_no_match 'unknown|add %al' listed
}

# Two ways lead to the site, so samples on it stay. Those on its jump's target count for it too.
test_a_key_splits_its_samples_at_the_time_of_the_flip() {
	local flip site target forms='.listings[0].instructions | map(select(.mechanism == "jump-label"))'
	flip=$(samples changing time --show-text-poke-events | sed -nE 's/^ *([0-9.]+):.*TEXT_POKE.* vp_spin_loop.*/\1/p')
	report changing --annotate vp_spin_loop
	expect_jq true "$forms | .[0].until == $flip and .[1].since == $flip and all(.samples > 0)"
	expect_jq 'is off,is on' "$forms"' | map(.detail | sub(".*] "; "")) | join(",")'
	read -r site target < <(jq -r "$forms"'[1] | "\(.address[2:]) \(.text | split(" ")[1][2:])"' stdout)
	samples changing time,event,ip | awk -v flip="$flip" -v site="$site" -v target="$target" '
		/cpu-clock/ && ($3 == site || $3 == target) { count[$1 + 0 > flip]++ }
		END { printf "[%d,%d]", count[0], count[1] }' >expected
	expect_jq "$(<expected)" "$forms | map(.samples)"
}

test_a_probe_that_has_gone_is_in_the_listing_with_its_time() {
	report changing --annotate vfs_write
	expect_jq true 'any(.causes[]; .name == "kprobes" and .share > 0.01)'
	expect_jq true 'any(.listings[0].instructions[]; .cause == "kprobes" and .since < .until)'
	report changing -e page-faults
	expect_jq "$(samples changing event | grep -c page-faults)" .samples
}

test_listings_have_the_instructions_that_objdump_finds() {
	local name
	report slow
	vmlinux-snapshot --live "$PROFILES/slow" -o code
	for name in $(jq -r '[.functions[] | select(.module == null).name | select(test("^[a-z_0-9]+$"))][:10][]' stdout); do
		objdump --no-show-raw-insn --disassemble="$name" code | sed -nE 's/^(ffff\w+):.*/0x\1/p' >theirs
		vmlinux-profile "$PROFILES/slow" --json --annotate "$name" | jq -r --arg entry "$(head -n 1 theirs)" \
			'.listings[] | select(any(.instructions[]; .address == $entry)).instructions[].address | select(. >= $entry)' >ours
		[[ -s ours ]]
		head -n "$(wc -l <ours)" theirs | diff - ours
	done
}

test_any_name_of_a_function_finds_it() {
	local name
	for name in __x64_sys_getpid __do_sys_getpid __ia32_sys_getpid; do
		report fast --annotate "$name"
		jq -r '.listings[].instructions[0].address' stdout >>found
	done
	expect_equal 1 "$(sort -u found | wc -l)"
}

test_dwarf_gives_source_lines() {
	expect_status 0 vmlinux-profile "$PROFILES/slow" --vmlinux "$DEBUG_VMLINUX"
	expect_match '^ +(fs|mm|lib|kernel|security|include|arch)/\S+:[0-9]+' stdout
	expect_status 0 vmlinux-profile "$PROFILES/slow" --vmlinux "$DEBUG_VMLINUX" --annotate vfs_statx --all
	expect_match '^ +fs/stat.c:[0-9]+' stdout
	expect_match '\| on disk: call \w+ <__fentry__>' stdout
	# That file has no relocations, and KASLR must still be no patch.
	report slow --annotate 'make_vfs?id'
	jq -c '.listings[].instructions[] | [.address, .patched, .on_disk]' stdout >from_vmlinuz
	report slow --annotate 'make_vfs?id' --vmlinux "$DEBUG_VMLINUX"
	jq -c '.listings[].instructions[] | [.address, .patched, .on_disk]' stdout | diff from_vmlinuz -
}

# annotate_with_lines PROFILE FUNCTION SOURCE-TEXT
annotate_with_lines() {
	expect_status 0 perf --buildid-dir live annotate --force --stdio -i "$PROFILES/$1/data" "$2"
	expect_match "$3" stdout
	expect_match 'nopl +(0x0)?\(%rax' stdout
	expect_no_match __fentry__ stdout
}

test_objdump_and_perf_show_live_bytes_with_source_lines() {
	local save=(vmlinux-snapshot --root "$KERNEL_ROOT" --module-dir "$TOP/build/$KERNEL" --live "$PROFILES/changing" --lines live)
	expect_status 0 "${save[@]}"
	expect_status 0 "${save[@]}"
	(($(du -sk live | cut -f 1) < $(du -k "$DEBUG_VMLINUX" | cut -f 1) / 10))
	objdump -l --disassemble=vfs_write live/vmlinux/elf >listing
	expect_match 'fs/read_write.c:[0-9]+' listing
	expect_no_match __fentry__ listing
	seq -f 'source line %g' 2000 | install -D /dev/stdin "./$(grep -om 1 '.*/read_write.c' listing)"
	objdump -l --disassemble=vp_spin_loop live/vp_spin.ko/elf >listing
	expect_match 'vp_spin.c:[0-9]+' listing
	expect_no_match 'e8 00 00 00 00' listing
	annotate_with_lines changing vfs_write 'source line [0-9]+'
	annotate_with_lines changing vp_spin_loop 'static_branch'
	cp "$DEBUG_VMLINUX" live/vmlinux/elf
	expect_status 2 "${save[@]}"
	expect_match 'would be lost' stderr
}

test_two_boots_side_by_side() {
	report slow --against "$PROFILES/fast"
	expect_jq true 'any(.differences[]; .this == "call_depth_return_thunk" and .sites > 10000)'
	expect_jq true 'any(.effects[]; .name == "call-depth" and .significant and .option == "retbleed=stuff")'
	expect_status 0 vmlinux-profile "$PROFILES/slow" --against "$PROFILES/fast"
	expect_match '^  call-depth .* 0\.0 +0\.0% +\+' stdout
	expect_match '^call_depth_return_thunk .* 0\.0% +\+' stdout
	report slow --against "$PROFILES/slow"
	expect_jq '[[],[]]' '[.differences, [.effects[] | select(.significant)]]'
}

test_pictures_hold_every_sample() {
	local count
	count=$(samples slow event | wc -l)
	expect_status 0 vmlinux-profile "$PROFILES/slow" --folded
	expect_equal "$count" "$(awk '{ sum += $NF } END { print sum }' stdout)"
	expect_match '^perl;.*do_syscall_64_\[k\];.*;\[call-depth\]_\[k\] [0-9]+$' stdout
	vmlinux-profile "$PROFILES/slow" --svg flame.svg
	python3 -c 'import xml.dom.minidom; xml.dom.minidom.parse("flame.svg")'
	expect_match "<title>all: $count samples" flame.svg
	expect_match 'class="mitigation[^"]*"><title>call_depth_return_thunk' flame.svg
	expect_no_match 'href|src=|url\(' flame.svg
}

test_the_flame_graph_answers_to_the_mouse() {
	vmlinux-profile "$PROFILES/slow" --svg flame.svg
	timeout 120 python3 "$TOP/selftests/profile/browser.py" flame.svg
	vmlinux-profile "$PROFILES/slow" --against "$PROFILES/fast" --svg against.svg
	expect_match 'title>call-depth: [0-9]+ samples, \S+, against 0, .*fill="rgb\(235,100,100\)"' against.svg
}

# pprof OPTION...: of ./profile.pb.gz, in samples.
pprof() {
	expect_status 0 ./pprof -symbolize=none -sample_index=samples -nodefraction=0 "$@" profile.pb.gz
}

test_pprof_has_the_counts_the_causes_and_the_live_code() {
	local thunk all
	GO111MODULE=off GOPATH=/usr/share/gocode GOCACHE=$PWD/cache go build -o pprof github.com/google/pprof
	report slow
	read -r all thunk < <(jq -r '"\(.samples) \(.causes[] | select(.name == "return thunk").samples)"' stdout)
	vmlinux-profile "$PROFILES/slow" --pprof profile.pb.gz
	vmlinux-profile "$PROFILES/slow" --pprof profile.pb.gz
	pprof -top -tagfocus 'cause=^return thunk$'
	expect_match "accounting for $thunk, .* of $all total" stdout
	pprof -disasm '^vfs_statx$'
	expect_match '^ +[0-9]+ +[0-9]+ +ffff\w+: ' stdout
	expect_match ': nopl' stdout
	expect_no_match __fentry__ stdout
	echo mine | gzip >profile.pb.gz
	expect_status 2 vmlinux-profile "$PROFILES/slow" --pprof profile.pb.gz
}

test_only_files_on_disk_give_a_verdict() {
	expect_status 0 check "$PROFILES/changing" --strict
	expect_status 2 verify-vmlinux --live "$PROFILES/changing" --strict
	expect_match 'found no image' stderr
}

test_anyone_can_report() {
	((EUID == 0)) || return 0
	cp -rH "$PROFILES/fast" "$TOP/tools/vmlinux-profile" .
	chmod -R a+rX .
	expect_status 0 setpriv --reuid 65534 --regid 65534 --clear-groups env PATH= ./vmlinux-profile fast
	expect_match '^mitigation ' stdout
}

test_the_manuals_investigation() {
	ln -s "$PROFILES"/{slow,fast} .
	grep '^\$ vmlinux-profile slow' "$TOP/docs/perf.md" | cut -c 3- >script
	(($(wc -l <script) >= 3))
	ln -s "$DEBUG_VMLINUX" vmlinux
	expect_status 0 bash -e script
}

run_tests
