#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Source lines from a debuginfod server that is slow, or falls silent.
# run: quick 6.12
# shellcheck source=../ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=../sample.sh
. "$(dirname "$0")/../sample.sh"
use_sample usual

start_server() {
	rm -f requests
	python3 "$TOP/selftests/host/mock_debuginfod.py" "$1" \
		"$(find "$KERNEL_ROOT/usr/lib/debug" -name loop.ko)" >requests 2>/dev/null &
	server=$!
	trap 'kill $server' EXIT
	wait_until test -s requests
	DEBUGINFOD_URLS=$(head -n 1 requests)
	export DEBUGINFOD_URLS DEBUGINFOD_CACHE_PATH=$PWD/cache no_proxy=127.0.0.1
	unset DEBUGINFOD_TIMEOUT
}

# The library alone would wait for 270 s. The limit only turns that into a failure.
list_sites() {
	mkdir -p nothing
	expect_status 0 timeout 80 verify-vmlinux "${DISK[@]}" --root nothing --live "$SAMPLE/copy" \
		--diff "$@"
}

expect_one_request_and_one_warning() {
	list_sites vfs_mkdir loop
	expect_match '^@@ vfs_mkdir' stdout
	expect_equal 1 "$(grep -c "server sent nothing for $1 s" stderr)" warnings
	expect_equal 1 "$(grep -c ^/buildid requests)" requests
}

test_a_silent_server_is_given_up_once() {
	start_server silent
	expect_one_request_and_one_warning 5
}

test_a_stalled_download_is_given_up_once() {
	start_server stalled
	DEBUGINFOD_TIMEOUT=2 expect_one_request_and_one_warning 2
}

test_a_slow_download_shows_progress_even_after_a_silence() {
	start_server silent
	DEBUGINFOD_TIMEOUT=1 list_sites loop
	kill "$server"
	start_server slow
	list_sites loop
	expect_match 'downloading debug info: [0-9.]+ of [0-9.]+ MiB' stderr
	expect_no_match 'sent nothing' stderr
	expect_match 'drivers/block/loop\.c:[0-9]+' stdout
}

run_tests
