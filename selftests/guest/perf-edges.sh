#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# vmlinux-snapshot --perf with stale caches, failures, odd recordings and modules that leave.
# run: all @ends
# shellcheck source=../ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=../profile/guest.sh
. "$(dirname "$0")/../profile/guest.sh"

expect_untouched() {
	cmp "$1" "$WORK/recorded"
	expect_equal '' "$(find . -name "$1.*")" leftovers
}

# on_terminal KEYS WANTED COMMAND: presses KEYS once the function shows, until WANTED does.
on_terminal() {
	local pid
	mkfifo keys
	TERM=vt100 script -qfc "stty rows 60 cols 140; exec $3" screen <keys >/dev/null &
	pid=$!
	exec 3>keys
	wait_until grep -qas vp_spin_loop screen
	wait_until eval "printf '$1' >&3; sleep 1; grep -qaE '$2' screen"
	wait_until eval "! kill -0 $pid 2>/dev/null || { (printf qy >&3) || true; false; }"
	exec 3>&-
}

test_report_annotates_a_module_function() {
	cp "$WORK/recorded" perf.data
	vmlinux-snapshot --perf perf.data
	on_terminal a Percent 'perf report --symbols vp_spin_loop'
	expect_match 'vp_spin_loop .*kcore_dir/kcore' screen
}

test_a_second_run_passes_an_older_live_copy() {
	local tracepoint=/sys/kernel/tracing/events/kmem/kmem_cache_free/enable
	cp "$WORK/recorded" perf.data
	chown 1001 perf.data
	echo 1 >"$tracepoint"
	disassemble kmem_cache_free >older
	cp /proc/vmlinux older.elf
	vmlinux-snapshot --perf perf.data
	echo 0 >"$tracepoint"
	expect_status 1 cmp older "$WORK/kernel"
	perf buildid-cache --purge-all
	perf buildid-cache --add older.elf
	vmlinux-snapshot --perf perf.data
	expect_equal '' "$(find perf.data ! -uid 1001 -o -name '.*')" "not the owner's"
	expect_annotation kmem_cache_free "$WORK/kernel" --force
}

test_failures_leave_the_profile() {
	mkdir small
	mount -t tmpfs -o size=4m tmpfs small
	cp "$WORK/recorded" small/perf.data
	expect_status 2 vmlinux-snapshot --perf small/perf.data
	expect_match 'No space left' stderr
	(cd small && expect_untouched perf.data)
	umount small
	cp "$WORK/recorded" perf.data
	expect_status 2 strace -o /dev/null -e inject=/^rename:error=EIO vmlinux-snapshot --perf perf.data
	expect_untouched perf.data
	expect_status 137 strace -o /dev/null -e inject=renameat2:signal=KILL vmlinux-snapshot --perf perf.data
	cmp "$WORK/recorded" "$(find perf.data -type f -name '*data')"
	head -c 2000 "$WORK/recorded" >short
	expect_status 2 vmlinux-snapshot --perf short
	expect_match 'cut short' stderr
	expect_status 2 vmlinux-snapshot --perf missing
	[[ ! -e missing ]]
}

test_profiles_as_users_have_them() {
	record 'a b' -z --buildid-mmap
	ln -s 'a b' link
	# As on a filesystem that cannot exchange two names.
	strace -o /dev/null -e inject=renameat2:error=EINVAL vmlinux-snapshot --perf link
	expect_annotation vp_spin_loop "$WORK/module" -i link
	record - >piped
	vmlinux-snapshot --perf piped
	expect_annotation vp_spin_loop "$WORK/module" -i piped
	# perf must be able to remove the folder again, as its older backup.
	record piped --no-buildid
	record piped --no-buildid
	[[ -f piped && -f piped.old ]]
}

test_an_unloaded_module_costs_only_its_own_samples() {
	cp "$WORK/recorded" perf.data
	cp "$WORK/recorded" kept
	vmlinux-snapshot --perf kept
	rmmod vp_spin
	insmod "$TEST_MODULES/vp_sample.ko"
	expect_status 0 vmlinux-snapshot --perf perf.data
	expect_match 'vp_spin has been unloaded' stderr
	expect_annotation kmem_cache_free "$WORK/kernel"
	expect_status 0 perf report --stdio --sort sym
	expect_no_match vp_sample stdout
	expect_status 2 vmlinux-snapshot --perf kept
	expect_annotation vp_spin_loop "$WORK/module" -i kept
}

set_up
# A wrong file that perf would prefer.
perf buildid-cache --add "$WORK/vmlinux"
run_tests
