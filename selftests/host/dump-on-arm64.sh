#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The arm64 build reads an x86-64 machine's dump. dump.sh has it the other way round.
# run: all 6.12
# shellcheck source=../ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=../dump/host.sh
. "$(dirname "$0")/../dump/host.sh"

take_dump() {
	start_guest --memory 512M -- selftests/dump/in-guest idle
	await_guest ready
	dump kdump-zlib dump
	finish_guest
}

use_dumps nothing take_dump

test_both_builds_give_the_same_sites() {
	check "$DUMPS/dump" --json --diff >native
	install -D -t out "$DUMPS/dump"
	"$VM/boot" --kernel 6.12-arm64 --with "$KERNEL" --out out -- sh -c '"$@" >/out/report' - \
		verify-vmlinux "${DISK[@]:0:4}" --live /out/dump --json --diff
	mv out/report stdout
	expect_same_sites native
}

run_tests
