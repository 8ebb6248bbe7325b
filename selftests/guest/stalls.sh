#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# A reader cannot hold up the machine, or spend memory that is not its own.
# run: quick 6.1
# run: all @all
# run: all kasan --memory 1G
# shellcheck source=../ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=lib/logins.sh
. "$(dirname "$0")/lib/logins.sh"
# shellcheck source=lib/leaks.sh
. "$(dirname "$0")/lib/leaks.sh"

# Prints the offsets at which a section starts and ends.
bounds_of() {
	local offset size
	read -r offset size < <(readelf -SW /proc/vmlinux |
		awk -v name="$1" '{ sub(/.*\] /, "") } $1 == name { print $4, $5 }')
	echo $((0x$offset)) $((0x$offset + 0x$size))
}

# stall UID OFFSET: starts a read that lasts until ./go exists.
stall() {
	stalled-reader "$1" "$2" go >"reader$2" 2>&1 &
	wait_until test -s "reader$2"
	expect_match stalled "reader$2"
}

finish_reads() {
	local reader
	touch go
	for reader in reader*; do
		wait_until grep -qv stalled "$reader"
		expect_match finished "$reader"
	done
}

test_a_stalled_reader_holds_no_lock() {
	local section start end
	begin
	insmod "$TEST_MODULES/vp_sample.ko"
	log_in alice "$CONSOLE"
	for section in .text .text.vp_sample .symtab .strtab; do
		read -r start end < <(bounds_of "$section")
		# The last symbols are a module's.
		[[ $section != *tab ]] || start=$((end - 64))
		stall "$ALICE" "$start"
	done
	rmmod vp_sample
	cycle-modules 2 "$TEST_MODULES"/vp_churn_{a,b}.ko
	log_in bob tty2
	busybox chvt 2
	expect read inside tty2
	end_session "$CONSOLE"
	finish_reads
}

open_file_is_dead() {
	[[ $(outcome_of eval "$REREAD") == EIO ]]
}

test_rmmod_waits_for_reads_and_fails_later_ones() {
	local rmmod
	begin
	trap 'touch go; wait; clean_up' EXIT
	exec 5</proc/vmlinux 6</proc/vmlinux.core
	stall 0 0
	rmmod vmlinux_proc &
	rmmod=$!
	wait_until open_file_is_dead
	expect_equal going "$(</sys/module/vmlinux_proc/initstate)"
	cycle-modules 1 "$TEST_MODULES/vp_churn_a.ko"
	finish_reads
	wait "$rmmod"
	insmod "$MODULE"
	open_file_is_dead
	expect_equal EIO "$(outcome_of head -c 4 <&6)"
	expect read
}

test_a_huge_read_gives_way_and_can_be_killed() {
	local at_kill at_end size preempt=/sys/kernel/debug/sched/preempt
	begin
	! grep -qs none "$preempt" || echo none >"$preempt"
	interrupt-read /proc/vmlinux.core >result
	read -r at_kill at_end size <result
	((at_end - at_kill <= 512 << 10)) ||
		fail "killed at $at_kill of $size bytes, it went on to $at_end"
}

# Prints what the cgroup pays for each open of a file.
cost_of_opening() (
	local group=/sys/fs/cgroup/${1##*/} before fd i count=1000
	mkdir "$group"
	ulimit -n $((2 * count))
	echo "$BASHPID" >"$group/cgroup.procs"
	before=$(<"$group/memory.current")
	for ((i = 0; i < count; i++)); do
		# shellcheck disable=SC2034
		exec {fd}<"$1"
	done
	echo $((($(<"$group/memory.current") - before) / count))
)

test_open_files_are_charged_to_their_cgroup() {
	local plain ours
	begin
	echo +memory >/sys/fs/cgroup/cgroup.subtree_control
	plain=$(cost_of_opening /dev/null)
	ours=$(cost_of_opening /proc/vmlinux)
	echo "bytes for each open: $ours, and $plain for /dev/null"
	((ours - plain > 1500))
	rmmod vmlinux_proc
	expect_no_leak
}

add_users
run_tests
