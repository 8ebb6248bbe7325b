#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The threads of a check, under ThreadSanitizer. They must change no finding, nor its place.
# run: all 6.12
# shellcheck source=../ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=../sample.sh
. "$(dirname "$0")/../sample.sh"
use_sample usual

WATCHED=build/tsan/verify-vmlinux
make -s -j"$(nproc)" -C "$TOP" -f tools/Makefile CC=clang CFLAGS='-O1 -g -fsanitize=thread' \
	O=build/tsan/objects BIN=build/tsan "$WATCHED" >&2 || exit

# expect_as_on_one_cpu STATUS OPTION...: with one CPU there are no threads.
expect_as_on_one_cpu() {
	local cpu
	cpu=$(sed -n 's/^Cpus_allowed_list:\s*\([0-9]*\).*/\1/p' /proc/self/status)
	expect_status "$1" taskset -c "$cpu" verify-vmlinux "${DISK[@]}" "${@:2}"
	cat stdout stderr >alone
	# The sanitizer cannot cope with all the address bits that newer kernels randomise.
	expect_status "$1" setarch -R "$TOP/$WATCHED" "${DISK[@]}" "${@:2}"
	cat stdout stderr | cmp - alone
}

test_there_are_threads_to_watch() {
	strace -f -o trace -e trace=clone,clone3 verify-vmlinux "${DISK[@]}" --live "$SAMPLE/snapshot" >/dev/null
	expect_match CLONE_THREAD trace
}

test_a_whole_listing() {
	expect_as_on_one_cpu 0 --live "$SAMPLE/snapshot" --diff
}

test_a_check_that_fails_while_they_work() {
	expect_as_on_one_cpu 2 --live "$SAMPLE/snapshot" --vmlinux /dev/null
}

test_a_part_that_is_missing() {
	objcopy -R .rodata..2 "$SAMPLE/snapshot" cut 2>/dev/null
	expect_as_on_one_cpu 2 --live cut
}

run_tests
