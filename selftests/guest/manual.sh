#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The examples in docs/, taken from the pages and run as they stand.
# run: all 6.12
# shellcheck source=../ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=../perf.sh
. "$(dirname "$0")/../perf.sh"

# example PAGE TEXT: prints the code block that has TEXT; of a transcript, only what was typed.
example() {
	awk -v text="$2" '
		/^```/ && !inside { inside = 1; transcript = $0 == "```"; block = typed = ""; next }
		/^```/ && index(block, text) { printf "%s", transcript && typed ? typed : block; exit }
		/^```/ { inside = 0 }
		inside { block = block $0 "\n" }
		inside && /^[$#] / { typed = typed substr($0, 3) "\n" }' "$TOP/docs/$1" | grep .
}

# run_example PAGE TEXT [SED SCRIPT]: leaves ./stdout.
run_example() {
	example "$1" "$2" | sed -e 's/sudo //g' -e "${3:-}" >script
	expect_status 0 bash -e -o pipefail script
}

test_perf() {
	insmod "$TEST_MODULES/vp_spin.ko"
	while :; do cat "$SPIN"; done &
	trap 'kill $!' EXIT
	run_example perf.md 'perf record -a'
	expect_match 'Disassembly of kcore' stdout
	expect_match '\[k\] vp_spin_loop' stdout
	expect_match '^mitigation ' stdout
	rm -r perf.data
	record perf.data
	run_example perf.md --buildid-dir
	expect_match 'cmpxchg16b +%gs' stdout
}

test_snapshots() {
	wait_until rmmod vp_spin # the examples know of no file for it
	ln -s "$KERNEL_ROOT" root
	run_example sources.md web1.elf
	expect_match '<kmem_cache_free>:' stdout
	expect_match '^unexplained +0' stdout
	run_example sources.md before.elf
	expect_match '^@@ hrtick_update\S+ @@ jump-label' stdout
}

test_gdb_and_drgn() {
	ln -s "$DEBUG_VMLINUX" vmlinux
	ln -s "$TOP/tools" tools
	modprobe loop
	sed -n 's/^(gdb) //p' "$TOP/docs/gdb.md" >typed
	run_example gdb.md '-x tools/gdb' 's/$/ <typed/'
	expect_match '<__x64_sys_read>' stdout
	expect_match '<loop_queue_rq>:' stdout
	expect_match '^@@ vfs_mkdir\S+ @@ ftrace: off' stdout
	run_example gdb.md 'drgn -c'
	expect_match '^\(int\)60$' stdout
}

test_stat() {
	run_example stat.md stat-load
	expect_match 'page-faults +3000 +3\.00' stdout
}

# Last, since depmod then knows this module alone.
test_loading_at_boot() {
	rmmod vmlinux_proc
	install -D -t "/lib/modules/$(uname -r)/updates" "$MODULE"
	depmod "$(uname -r)" "/lib/modules/$(uname -r)/updates/vmlinux_proc.ko"
	mkdir -p /etc/modules-load.d /etc/modprobe.d
	echo 'profilers:*:1500:' >>/etc/group
	run_example install.md modules-load.d
	xargs modprobe </etc/modules-load.d/vmlinux_proc.conf
	expect_equal 1500 "$(</sys/module/vmlinux_proc/parameters/gid)"
	rmmod vmlinux_proc
	example security.md 'options vmlinux_proc' >/etc/modprobe.d/vmlinux_proc.conf
	modprobe vmlinux_proc
	expect_equal 'root 1500' "$(cat /sys/module/vmlinux_proc/parameters/{access,gid} | xargs)"
}

insmod "$MODULE"
run_tests
