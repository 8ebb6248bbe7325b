#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Hooks of each kind and their owners: live, in a snapshot and in a dump, beside bpftool,
# and held against an allow-list after a reboot.
# run: all @ends
# skip: 6.12-arm64 owners_agree_with_bpftool
# shellcheck source=../ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=../dump/host.sh
. "$(dirname "$0")/../dump/host.sh"

IN_GUEST=selftests/dump/hooks-in-guest

boot_twice() {
	start_guest --memory 768M "$@" -- "$IN_GUEST" first_boot
	await_guest ready
	control stop
	dump elf dump
	finish_guest
	install -D "$DUMPS/learnt" "$DUMPS/second/list"
	"$VM/boot" --no-build --kernel "$KERNEL" --out "$DUMPS/second" "$@" -- "$IN_GUEST" second_boot
}

use_dumps checking boot_twice "$@"

# recorded NAME STATUS: makes what the guest recorded ./stdout.
recorded() {
	cp "$DUMPS/$1" stdout
	expect_equal "$2" "$(<"$DUMPS/$1.status")" "the status of $1 ($(tail -n 5 stdout))"
}

hooks_in() {
	jq -S .hooks "$1"
}

test_an_idle_kernel_has_no_hooks_but_its_drivers_notifiers() {
	recorded idle.json 0
	expect_jq '[]' '[.hooks[] | select(.kind != "notifier")]'
}

# The kernel adds hooks of its own: to note the names of tasks while any tracer is on, and
# to reach the programs of XDP and of a cgroup's LSM hook.
# Where the guest expects "any" handler, its name differs between versions.
test_each_hook_is_listed_and_no_other() {
	recorded module.json 0
	jq -r '.hooks[] | select(.owner != "kernel" or (.handler | test("probe_sched_|__cgroup_bpf_run_lsm") | not)) |
		select(.target != "__SCK__bpf_dispatcher_xdp_call") |
		select(.kind != "notifier" or .owner == "module vp_hooks") |
		(.handler | sub("prog \\d+ "; "")) as $handler |
		[.kind, if .handler | test("vp_type") then "any" else .targets | join(",") | sub("^.*/probed"; "*/probed") end,
		 if .owner | startswith("bpftrace") then $handler | sub(" .*"; " any")
		 elif .kind == "fprobe" or (.owner | endswith("current_tracer")) then "any"
		 else $handler end, .owner] | join("|")' stdout | sort >actual
	sort "$DUMPS/expected" | diff - actual
	echo "$(wc -l <actual) hooks"
}

test_each_source_gives_the_same_hooks() {
	local source
	recorded kcore.json 0
	diff <(hooks_in "$DUMPS/module.json") <(hooks_in stdout)
	for source in snapshot dump; do
		expect_status 0 check "$DUMPS/$source" --json --list hooks
		diff <(hooks_in "$DUMPS/module.json") <(hooks_in stdout)
		expect_status 0 check "$DUMPS/$source" --learn
		diff "$DUMPS/learnt" stdout
	done
}

test_a_snapshot_of_the_dump_keeps_them() {
	vmlinux-snapshot --live "$DUMPS/dump" "${DISK[@]}" -o saved
	expect_status 0 check saved --json --list hooks
	diff <(hooks_in "$DUMPS/module.json") <(hooks_in stdout)
}

test_owners_agree_with_bpftool() {
	[[ $DEB_ARCH == amd64 ]] || skip 'the guest has no bpftool'
	expect_status 0 check "$DUMPS/dump" --json --list hooks
	ours() { jq -r ".hooks[] | select(.program) | $1" stdout | sort -u; }
	theirs() { jq -r ".[] | $2" "$DUMPS/bpftool-$1.json" | sort -u; }
	agree() { [[ $1 ]] && expect_equal "$1" "$2"; }

	agree "$(theirs prog '"\(.id) \(.type) \(.tag)"')" \
		"$(ours '"\(.program) \(.type) \(.tag)"')"
	agree "$(theirs link '"\(.prog_id) \(.id)"')" "$(ours '"\(.program) \(.links[])"')"
	agree "$(theirs prog 'select(.name // "" | startswith("vp_")) | "bpf prog \(.id) \(.name)"')" \
		"$(ours '.handler | select(test(" vp_"))')"
	agree "$(theirs link 'select(.pinned[0]) | "\(.prog_id) \(.pinned[0])"')" \
		"$(ours 'select(.owner | startswith("pin /deep")) | "\(.program) \(.owner | sub("pin "; "/sys/fs/bpf"))"')"
	# For a trampoline's program, bpftool gives no process.
	agree "$(theirs perf '"\(.prog_id) \(.pid) \(.fd_type) \(.func // .tracepoint)"')" \
		"$(ours 'select(.pid and (.kind | test("^k.*probe|tracepoint"))) |
			"\(.program) \(.pid) \(.kind | sub("-"; "_")) \(.target)"')"
}

# Each is as if it had been added alone, after the list was learnt.
test_no_rule_of_a_program_stands_in_for_another() {
	local name count=0
	expect_status 0 check "$DUMPS/snapshot" --allow "$DUMPS/learnt"
	while read -r name; do
		grep -v " $name " "$DUMPS/learnt" >shorter
		expect_status 3 check "$DUMPS/snapshot" --allow shorter
		expect_equal "$name" "$(awk '/^not allowed/ { print $6 }' stdout | sort -u)"
		count=$((count + 1))
	done < <(grep -o 'bpf:vp_\w*' "$DUMPS/learnt" | sort -u)
	((count > 35))
	echo "$count programs"
}

test_a_distributions_module_needs_no_rule_and_a_foreign_one_two() {
	expect_status 0 check "$DUMPS/snapshot" --list hooks bridge
	expect_match '^netdev_chain +notifier +br_device_event \[bridge\] .* module bridge$' stdout
	expect_no_match bridge "$DUMPS/learnt"
	expect_equal "module vp_hooks $(readelf -n "$TOP/build/$KERNEL/test-modules/vp_hooks.ko" |
		sed -nE 's/.*Build ID: (.{12}).*/\1/p')|hook * * * module:vp_hooks" \
		"$(grep '^[^#].*vp_hooks' "$DUMPS/learnt" | paste -sd '|')"
}

test_taints_agree_with_proc_modules() {
	local source
	sed -E 's/^(\S+) .*0x\w+( \((\w+)\))?$/\1 \3/' "$DUMPS/proc-modules" | sort >expected
	expect_match '^vp_hooks OE?$' expected
	recorded modules.json 0
	for source in '' snapshot dump; do
		[[ ! $source ]] || expect_status 0 check "$DUMPS/$source" --json --list modules
		jq -r '.modules[] | "\(.name) \(.taint)"' stdout | sort | diff expected -
	done
}

test_rpm_names_the_package() {
	local folder=/lib/modules/$RELEASE/extra
	install -D -t "root$folder" "$TOP/build/$KERNEL/test-modules/vp_hooks.ko"
	printf '%s\n' 'Name: kmod-hooks' 'Version: 1' 'Release: 1' 'Summary: -' 'License: -' \
		'BuildArch: noarch' %description - %files "%ghost $folder/vp_hooks.ko" >spec
	rpmbuild --quiet --define "_topdir $PWD" -bb spec
	rpm --root "$PWD/root" --dbpath /var/lib/rpm --install --justdb --nodeps RPMS/noarch/*.rpm
	expect_status 0 verify-vmlinux --live "$DUMPS/snapshot" --root root --vmlinux "$VMLINUZ" \
		--json --list modules vp_hooks
	expect_jq kmod-hooks '.modules[].package'
}

test_odd_names_stay_text() {
	expect_status 0 check "$DUMPS/dump" --list hooks --allow "$DUMPS/learnt"
	expect_match 'a b\\x0a\\x1b\[1m\*"#\\xff\[[0-9]+\]$' stdout
	LC_ALL=C expect_no_match '[^ -~]' stdout
	LC_ALL=C expect_no_match '[^ -~]' "$DUMPS/learnt"
	grep -Fx 'hook raw-tracepoint module_get bpf:vp_raw_tp process:a\x20b\x0a\x1b\x5b1m\x2a\x22\x23\xff' \
		"$DUMPS/learnt" >/dev/null
}

test_a_user_gets_no_pass() {
	recorded user 2
	expect_match 'cannot apply the allow-list: only root' stdout
	expect_no_match '^allowed' stdout
}

test_the_list_passes_after_a_reboot() {
	recorded second/again.json 0
	expect_jq '[]' .not_allowed
	expect_jq "$(jq '.hooks | length' "$DUMPS/module.json")" '.hooks | length'
	[[ $(hooks_in stdout) != "$(hooks_in "$DUMPS/module.json")" ]]
	diff "$DUMPS/learnt" "$DUMPS/second/learnt"
}

test_it_passes_while_programs_and_modules_come_and_go() {
	local run runs
	runs=$(<"$DUMPS/second/runs")
	for run in $(seq "$runs"); do recorded "second/churn-$run" 0; done
	((runs >= 3 && $(<"$DUMPS/second/rounds") >= 3))
}

test_one_new_probe_gives_3() {
	recorded second/new-probe 3
	expect_equal 'not allowed: hook kprobe vfs_unlink kprobe_dispatcher tracefs:events/kprobes/new' \
		"$(grep allowed: stdout)"
}

test_with_everything_traced() {
	local functions
	recorded second/everything.json 3
	functions=$(<"$DUMPS/second/functions")
	expect_jq "all $functions functions" '.hooks[] | select(.owner == "tracefs current_tracer").target'
	expect_jq vfs_link '.hooks[] | select(.owner == "tracefs set_ftrace_filter").target'
	expect_jq '["hook ftrace * function_trace_call tracefs:current_tracer"]' \
		'.not_allowed[] | select(.hook.owner == "tracefs current_tracer").rules'
	jq -r '.hooks[].owner | capture("^tracefs events/(?<group>.*)/(?<name>.*)") | "\(.group):\(.name)"' \
		stdout | sort >listed
	sort "$DUMPS/second/events" | diff - listed
	echo "$functions functions, $(wc -l <listed) events"
}

run_tests
