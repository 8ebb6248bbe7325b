#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# No false alarm while the kernel is patching itself. "vp_runs" says how often.
# run: quick 6.12 --append vp_runs=4
# run: all 6.12 --append vp_runs=100 --timeout 3600
# run: all @all --append vp_runs=10
# run: all @flavour --append vp_runs=10
# run: all @basic --append vp_runs=10
# run: all kasan --append vp_runs=10 --memory 1G --timeout 3000
# run: all no-vt --append vp_runs=10
# shellcheck source=../ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=../verify.sh
. "$(dirname "$0")/../verify.sh"

flip_things() {
	local on=1 tracers=(nop function)
	while [[ ! -e stop ]]; do
		echo "$on" >"$TRACING/events/kmem/enable"
		echo "$on" >/sys/module/vp_sample/parameters/flip
		echo "$on" >/proc/sys/kernel/sched_schedstats
		echo "${tracers[on]}" >"$TRACING/current_tracer"
		if ((on)); then modprobe dummy numdummies=0; else rmmod dummy; fi
		! has_fentry || with-fentry vfs_mknod true
		on=$((!on))
		echo >>flips
	done
}

# Of every four runs, one is the console user's, and one goes through /proc/kcore.
test_every_run_is_clean() {
	runs=$(sed -n 's/.*vp_runs=\([0-9]*\).*/\1/p' /proc/cmdline)
	load_module
	insmod "$TEST_MODULES/vp_sample.ko"
	set_tracer nop 'vfs_* tcp_* dummy_* vp_sample_work'
	flip_things &
	trap 'touch stop' EXIT
	for ((run = 1; run <= runs; run++)); do
		source=()
		if ((run % 4 == 2)) && kernel_has DEBUG_INFO_BTF; then source=(--live /proc/kcore); fi
		AS=$( ((run % 4)) || echo as_user) expect_status 0 verify --json "${source[@]}"
		expect_jq '[]' '[.unchecked[] | select(.reason | test("unloaded|withheld|^unconfirmed") | not)]'
	done
	touch stop
	wait $!
	echo "$runs runs, $(wc -l <flips) flips"
	(($(wc -l <flips) >= runs))
}

# The image comes through a pipe, which holds the run still once it has its source open.
# On one CPU, no other thread reads the code meanwhile and finds the change.
test_a_module_that_goes_in_mid_run_takes_the_pass_with_it() {
	local tool status
	poke $(($(address_of vfs_dedupe_file_range) + 40)) f4f4
	taskset -pc 0 "$BASHPID" >/dev/null
	for tool in verify 'snapshot -o saved'; do
		load_module
		rm -f image
		mkfifo image
		# shellcheck disable=SC2086
		$tool --vmlinux image >stdout 2>stderr &
		{ rmmod vmlinux_proc && cat "/boot/vmlinuz-$(uname -r)"; } >image
		status=0 && wait $! || status=$?
		expect_equal 2 "$status" "the status of $tool"
		expect_match 'unloaded meanwhile' stderr
	done
	[[ ! -e saved ]]
}

test_code_that_was_read_ahead_is_no_pass_either() {
	load_module
	mkfifo image
	verify --vmlinux image >stdout 2>stderr &
	{ rmmod vmlinux_proc && cat "/boot/vmlinuz-$(uname -r)"; } >image
	status=0 && wait $! || status=$?
	((status == 1 || status == 2)) || fail "status $status"
}

test_access_that_ends_in_mid_run_does_too() {
	taskset -pc 0 "$BASHPID" >/dev/null
	load_module
	chmod 755 .
	mkfifo -m 644 image
	AS=as_user verify --vmlinux "$PWD/image" >stdout 2>stderr &
	{ echo none >/sys/module/vmlinux_proc/parameters/gid && cat "/boot/vmlinuz-$(uname -r)"; } >image
	status=0 && wait $! || status=$?
	expect_equal 2 "$status" status
	expect_match 'not logged in at the' stderr
}

run_tests
