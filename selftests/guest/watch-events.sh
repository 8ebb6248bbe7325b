#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# --watch on x86-64, where perf tells of each patch. The cases share one watch.
# run: all 5.10
# run: all 6.1
# run: all 7.x
# shellcheck source=../ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=../verify.sh
. "$(dirname "$0")/../verify.sh"
# shellcheck source=lib/watch.sh
. "$(dirname "$0")/lib/watch.sh"

SCHEDSTATS=/proc/sys/kernel/sched_schedstats
FLIP=/sys/module/vp_sample/parameters/flip

# as_process COMMAND...: leaves its process ID in $PID.
as_process() {
	"$@" &
	PID=$!
	wait "$PID"
}

# More pokes on one CPU than its buffer holds.
flood() {
	# shellcheck disable=SC2016
	taskset 1 bash -c 'for _ in {1..200}; do echo 1 >$0 && echo 0 >$0; done' "$SCHEDSTATS"
}

count_descriptors() {
	find "/proc/$(watch_pid)/fd" -type l | wc -l
}

test_it_starts_with_a_verdict() {
	insmod "$TEST_MODULES/vp_sample.ko"
	insmod "$TEST_MODULES/vp_poke.ko"
	printf '%s\n' 'module *' 'hook * [!v]* * *' 'hook ftrace * * *' >/run/allow
	start_watch --json --interval 3600 --allow /run/allow --metrics-file /run/watch.prom
	await '.event == "verdict"'
	expect_jq "[\"guest\",\"$(</proc/sys/kernel/random/boot_id)\",true]" \
		'select(.event == "start") | [.host, .boot_id, .pokes]'
	expect_jq explained 'select(.event == "verdict").verdict'
	expect_match '^vmlinux_verdict\{verdict="explained"\} 1$' /run/watch.prom
	count_descriptors >"$WATCH/descriptors"
}

test_a_key_is_one_line_with_its_process() {
	local sites
	sites=$(verify --list keys --json | jq '.keys[] | select(.name == "sched_schedstats").sites')
	mark
	as_process busybox sysctl -qw kernel.sched_schedstats=1
	echo 0 >"$SCHEDSTATS"
	await '.name == "sched_schedstats" and .to == "off"'
	expect_jq "busybox[$PID] turned on sched_schedstats ($sites sites)
watch-events.sh[$BASHPID] turned off sched_schedstats ($sites sites)" 'select(.name == "sched_schedstats").text'
}

test_a_static_call_and_a_modules_key() {
	mark
	echo 1 >"$FLIP"
	await '.kind == "call" and (.name | startswith("vp_sample"))'
	expect_jq '["key","off","on"]
["call","vp_sample_double [vp_sample]","vp_sample_negate [vp_sample]"]' \
		'select(.name // "" | startswith("vp_sample")) | [.kind, .from, .to]'
}

test_a_check_does_not_repeat_what_was_told() {
	mark
	echo 1 >"$TRACING/events/kmem/enable"
	check_now
	expect_jq true -s 'any(.event == "change" and .name == "tracepoint kmalloc")'
	echo 0 >"$TRACING/events/kmem/enable"
	check_now
	expect_jq '[]' -s 'map(select(.event == "found" and .kind != "hook"))'
}

test_nor_is_it_confused_by_changes_while_it_runs() {
	mark
	kill -USR1 "$(watch_pid)"
	until seen '.event == "verdict"'; do
		echo 1 >"$SCHEDSTATS" && echo 0 >"$FLIP" && sleep 0.05
		echo 0 >"$SCHEDSTATS" && echo 1 >"$FLIP"
	done
	check_now
	expect_jq '[]' -s 'map(select(.event == "found" or .event == "lost"))'
	expect_jq true -s '[.[] | select(.name == "sched_schedstats").to] | . == [range(length / 2) | "on", "off"] and length > 0'
	expect_jq '["explained"]' -s 'map(.verdict // empty) | unique'
}

test_a_tracer_is_one_line() {
	local functions
	mark
	set_tracer function 'vfs_*'
	functions=$(grep -c '^vfs_' "$TRACING/enabled_functions")
	await '.to == "hooked"'
	expect_jq "[$functions,$BASHPID,true]" \
		'select(.to == "hooked") | [.sites, .pid, all(.targets[]; startswith("vfs_"))]'
	set_tracer nop
	await '.to == "unhooked"'
	expect_jq "$functions" 'select(.to == "unhooked").sites'
}

test_a_probe_then_its_owner() {
	local place
	load_module
	place=$(printf 'vfs_unlink+0x%x' "$(probe_offset vfs_unlink)")
	mark
	add_probe "p:watched $place"
	await '.to == "armed"'
	expect_jq "[\"$place\",$BASHPID]" 'select(.to == "armed") | [.name, .pid]'
	check_now
	expect_jq "$place" 'select(.kind == "hook" and (.detail | test("kprobes/watched"))).name'
	expect_jq '["present",true]' 'select(.kind == "not-allowed") | [.to, (.name | test("^hook kprobe vfs_unlink"))]'
	expect_jq not-allowed -s 'map(.verdict // empty) | last'
	echo 0 >"$TRACING/events/kprobes/enable"
	# Emptying the file must not blind the watch, which has probes there.
	expect_status 1 bash -c ": >$TRACING/kprobe_events"
	echo -:watched >>"$TRACING/kprobe_events"
	await '.to == "removed"'
	check_now
	expect_jq true -s 'any(.kind == "hook" and .to == "absent")'
}

test_a_bpf_program() {
	mark
	as_process with-fentry security_inode_mknod true
	await '.to == "unhooked"'
	expect_jq true -s "any(.kind == \"bpf\" and .to == \"loaded\" and .pid == $PID and .process == \"with-fentry\")"
	expect_jq "[\"security_inode_mknod\",$PID]" 'select(.to == "hooked") | [.name, .pid]'
}

# The interval is an hour, so only the kernel's notice can have brought this check on.
test_a_module_brings_a_check_forward() {
	check_now
	mark
	modprobe dummy
	await '.kind == "module" and .name == "dummy" and .to == "loaded"'
}

test_names_stay_text() {
	local name=$'\e[2J"\\\n\xff'
	mark
	ln -s /bin/sh "$name"
	"./$name" -c "echo 1 >$SCHEDSTATS"
	echo 0 >"$SCHEDSTATS"
	await '.name == "sched_schedstats" and .to == "off"'
	expect_jq '\x1b[2J"\\x0a\xff' 'select(.name == "sched_schedstats" and .to == "on").process'
}

test_lost_events_are_owned_up_to_and_made_good() {
	mark
	kill -STOP "$(watch_pid)"
	flood
	echo 0 | taskset 1 tee "$FLIP" >/dev/null
	kill -CONT "$(watch_pid)"
	check_now
	expect_jq true -s 'any(.event == "lost" and .count > 0)'
	expect_jq '["found","off"]' 'select(.name // "" | test("vp_sample_key")) | [.event, .to]'
}

test_a_cpu_that_comes_back_is_heard_again() {
	mark
	echo 0 >/sys/devices/system/cpu/cpu1/online
	echo 1 >/sys/devices/system/cpu/cpu1/online
	await '.event == "lost"'
	as_process taskset 2 sh -c "echo 1 >$SCHEDSTATS"
	await ".name == \"sched_schedstats\" and .pid == $PID"
	echo 0 >"$SCHEDSTATS"
}

test_a_write_that_bypasses_perf_is_found() {
	local address=$(($(address_of vfs_rmdir) + 32)) before
	before=$(objdump -d --start-address="$(printf %#x "$address")" \
		--stop-address="$(printf %#x $((address + 1)))" /proc/vmlinux | awk 'END { print $2 }')
	mark
	poke "$address" "$(printf %02x $((0x$before ^ 0x55)))"
	check_now
	expect_jq present 'select(.kind == "unexplained" and .name == "vfs_rmdir+0x20").to'
	expect_jq unexplained -s 'last.verdict'
	expect_match '^vmlinux_unexplained_sites 1$' /run/watch.prom
	poke "$address" "$before"
	check_now
	expect_jq '["absent"]' -s 'map(select(.kind == "unexplained").to)[1:]'
	expect_jq explained -s 'map(.verdict // empty) | last'
}

# A check of its own accord may be under way, so it gets time.
test_its_checks_leave_nothing_open() {
	has_no_more() { (($(count_descriptors) == $(<"$WATCH/descriptors"))); }
	wait_until has_no_more
	grep VmRSS "/proc/$(watch_pid)/status"
}

test_it_ends_with_its_worst_status_and_follows_the_schema() {
	expect_equal 1 "$(stop_watch)" status
	/usr/bin/python3 - "$TOP/docs/verify-vmlinux.schema.json" "$WATCH/log" <<-'EOF'
		import json, sys, jsonschema
		check = jsonschema.Draft202012Validator(json.load(open(sys.argv[1])))
		shapes = {(*line, line.get("kind")): line for line in map(json.loads, open(sys.argv[2]))}
		for line in shapes.values():
		    check.validate(line)
	EOF
	expect_no_match . "$WATCH/errors"
}

# strace refuses every other event, as a kernel before 6.0 does each that counts its losses.
test_losses_are_told_where_the_kernel_does_not_count_them() {
	rm "$WATCH/status" "$WATCH/log"
	touch "$WATCH/log"
	strace -o /dev/null -e perf_event_open -e inject=perf_event_open:error=EINVAL:when=1+2 \
		verify-vmlinux --watch --json --interval 3600 >"$WATCH/log" 2>"$WATCH/errors" </dev/null &
	echo 0 >"$WATCH/mark"
	await '.event == "verdict"'
	kill -STOP "$(watch_pid)"
	flood
	kill -CONT "$(watch_pid)"
	await '.event == "lost"'
	expect_jq true -s 'any(.event == "lost" and .count == null and (.text | test("did not fit")))'
	kill "$(watch_pid)"
}

run_tests
