#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The commands of docs/perf.md show the instructions that really ran.
# run: quick 6.1
# run: all @ends
# run: all 6.1 --userland bookworm-full
# shellcheck source=../ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=../profile/guest.sh
. "$(dirname "$0")/../profile/guest.sh"

test_the_file_on_disk_shows_other_instructions() {
	expect_status 0 perf --buildid-dir /dev/null annotate --stdio -i "$WORK/recorded" \
		--vmlinux "$WORK/vmlinux" -s kmem_cache_free
	expect_match "$ON_DISK" stdout
	expect_no_match "$ON_CPU" stdout
}

# The cases that follow run with this cache too.
test_vmlinux_option_passes_a_cache_with_the_disk_image() {
	perf buildid-cache --add "$WORK/vmlinux"
	expect_status 0 perf --buildid-dir /dev/null annotate --stdio -i "$WORK/recorded" \
		--vmlinux /proc/vmlinux -s kmem_cache_free
	expect_listing stdout "$WORK/kernel"
	expect_match "$ON_CPU" stdout
}

test_annotate_and_report_for_kernel_and_module() {
	cp "$WORK/recorded" perf.data
	expect_status 0 vmlinux-snapshot --perf perf.data
	cmp perf.data/data "$WORK/recorded"
	expect_equal 'data kcore_dir' "$(cd perf.data && echo *)"
	expect_equal '' "$(find perf.data/kcore_dir perf.data -maxdepth 1 -perm /077)" 'open to others'
	expect_live_annotations
	expect_status 0 perf report --stdio --sort sym
	expect_match '% +\[k\] kmem_cache_free' stdout
	expect_match '% +\[k\] vp_spin_loop' stdout
}

# expect_top FUNCTION WANTED OPTION...: top prints only the lines that have samples.
expect_top() {
	local load top
	mkfifo keys
	exec 3<>keys
	${AS:+"$AS"} stdbuf -oL perf "${@:3}" --stdio -d 2 -E 400 -e cpu-clock -F 250 --no-bpf-event \
		<keys >screen 2>&1 &
	top=$!
	# If its first sample is in a module whose .ko it can read, perf passes over the kcore.
	wait_until grep -qsF '[kernel]' screen
	while :; do cat "$SPIN"; done &
	load=$!
	wait_until grep -qsE "\\[kernel\\] +\\[k\\] $1 *\$" screen
	printf 's%s\n' "$1" >&3
	(wait_until grep -qE '^ +[1-9][0-9.]+ +: +ffff' screen) ||
		grep -avE '% +\S+ +\[.\] |PerfTop|^-*$' screen | uniq | tail -n 40
	kill -KILL "$top" "$load"
	rm keys
	expect_live_samples screen "$2"
}

test_top_in_one_step() {
	expect_top kmem_cache_free "$WORK/kernel" --buildid-dir /dev/null top -k /proc/vmlinux
}

test_top_for_kernel_and_module() {
	expect_status 0 vmlinux-snapshot --perf live/
	expect_top kmem_cache_free "$WORK/kernel" top --kallsyms live/kcore_dir/kallsyms
	expect_match 'Disassembly of kcore' screen
	expect_top vp_spin_loop "$WORK/module" top --kallsyms live/kcore_dir/kallsyms
	expect_match 'Disassembly of kcore' screen
}

test_console_user_needs_no_kallsyms() {
	cp "$WORK/recorded" perf.data
	chmod 755 .
	expect_status 2 as_reader vmlinux-snapshot --perf perf.data
	expect_match 'Permission denied.*chown' stderr
	chown -R 1001 .
	expect_equal 0000000000000000 "$(as_reader grep -m 1 ' _stext$' /proc/kallsyms | cut -c -16)"
	expect_status 0 as_reader vmlinux-snapshot --perf perf.data
	AS=as_reader expect_live_annotations
}

set_up
run_tests
