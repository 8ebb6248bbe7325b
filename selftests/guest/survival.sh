#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Long runs that must not hurt the machine. Any kernel warning fails the boot.
# run: all 7.x --append LOADS=1000
# run: own @all
# run: all 6.12-arm64
# run: all kasan --memory 1G
# shellcheck source=../ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=lib/logins.sh
. "$(dirname "$0")/lib/logins.sh"
# shellcheck source=lib/leaks.sh
. "$(dirname "$0")/lib/leaks.sh"

TRACING=/sys/kernel/tracing
LOADS=${LOADS:-200}

# repeat COMMAND: in the background, until ./stop exists.
repeat() {
	{
		local rounds=0
		until [[ -e stop ]]; do
			"$1"
			rounds=$((rounds + 1))
		done
		echo "$1 $rounds" >"$1.count"
	} &
	workers+=($!)
}

# cycle COUNT MODULE...: without debug info, which takes most of a load's time.
cycle() {
	cp "${@:2}" .
	strip --strip-debug ./*.ko
	cycle-modules "$1" ./*.ko
}

toggle_patches() {
	local on
	for on in 1 0; do
		echo "$on" >/sys/module/vp_sample/parameters/flip
		echo "$on" >/proc/sys/kernel/sched_schedstats
		echo "$on" >"$TRACING/events/kprobes/enable"
		if ((on)); then echo function; else echo nop; fi >"$TRACING/current_tracer"
		sleep 0.2
	done
}

switch_and_hang_up() {
	log_in alice tty2
	busybox chvt 2
	sleep 1
	busybox chvt 3
	busybox chvt 2
	sleep 1
	end_session tty2
}

# Readers yield to the rest, which would otherwise take ten times as long.
start_readers() {
	local seed
	for seed in 1 2 3 4; do
		nice -n 10 random-reader "$seed" stop /proc/vmlinux{,.exec,.core} >"root$seed.count" &
		workers+=($!)
		as alice nice -n 10 random-reader "1$seed" stop /proc/vmlinux{,.exec} >"user$seed.count" &
		workers+=($!)
	done
}

stop_workers() {
	local worker
	touch stop
	for worker in "${workers[@]}"; do
		wait "$worker"
	done
}

test_eight_readers_while_everything_changes() {
	local workers=() case
	begin
	trap 'touch stop; wait; clean_up' EXIT
	insmod "$TEST_MODULES/vp_sample.ko"
	echo 'vmlinux_read vp_sample_* do_sys_openat2 tty_kopen*' >"$TRACING/set_ftrace_filter"
	printf '%s\n' 'p:kernel proc_reg_llseek' 'r:ours vmlinux_proc:view_open' >"$TRACING/kprobe_events"
	start_readers
	repeat toggle_patches
	repeat switch_and_hang_up
	cycle "$LOADS" "$TEST_MODULES"/vp_churn_{a,b}.ko
	stop_workers
	: >"$TRACING/kprobe_events"
	: >"$TRACING/set_ftrace_filter"
	rmmod vp_sample vmlinux_proc

	awk '{ sum[$1] += $2 } END { for (name in sum) print name, sum[name] }' ./*.count | sort | tee sums
	for case in reads refused own gone bad_buffers toggle_patches switch_and_hang_up; do
		expect_match "^$case [1-9]" sums
	done
	cat user*.count >users
	expect_match '^reads [1-9]' users
	expect_no_leak
}

# The file comes and goes, so any failure of cat is in order.
read_if_there() {
	cat /proc/vmlinux{,.core} 2>>errors >/dev/null || true
}

test_loads_of_our_own_under_a_reader() {
	local workers=()
	trap 'touch stop' EXIT
	repeat read_if_there
	cycle $((LOADS / 5)) "$MODULE"
	stop_workers
	expect_match 'Input/output error' errors
	grep -vE 'No such file|Input/output error' errors >others || true
	expect_no_match . others
	expect_no_leak
}

add_users
run_tests
