#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# No false alarm while the kernel is patching itself. "vp_runs" says how often.
# run: quick 6.12 --append vp_runs=4
# run: all 7.x --append vp_runs=30
# run: all @all --append vp_runs=4
# run: all @flavour --append vp_runs=4
# run: all @basic --append vp_runs=4
# run: all kasan --append vp_runs=4 --memory 1G
# run: all no-vt --append vp_runs=4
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
		AS=$( ((run % 4)) || echo as_user) verify --json "${source[@]}" >stdout 2>stderr && status=0 || status=$?
		expect_no_alarm "$status" "unloaded|withheld$( ((run % 4)) || echo '|^unconfirmed')"
	done
	touch stop
	wait $!
	echo "$runs runs, $(wc -l <flips) flips"
	(($(wc -l <flips) >= runs))
}

run_tests
