#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Who may read on a kernel without virtual terminals.
# run: all no-vt
# shellcheck source=../ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=lib/logins.sh
. "$(dirname "$0")/lib/logins.sh"

test_this_kernel_has_none() {
	expect_no_match '/dev/vc/0' /proc/tty/drivers
	[[ ! -e /dev/tty1 ]]
}

test_root_and_the_group_read() {
	begin gid="$PROFILERS"
	FILES='vmlinux vmlinux.exec vmlinux.core' expect read
	expect read as bob
	expect EACCES as alice
	expect_advice 'not logged in at' as alice
}

# A process with no terminal must not pass for one at the missing front terminal.
test_only_the_serial_console_is_a_seat() {
	local mode
	begin
	log_in alice "$CONSOLE"
	for mode in seat session; do
		echo "$mode" >"$PARAMETERS/access"
		expect read inside "$CONSOLE"
		expect EACCES as bob
	done
	expect EACCES as alice
	inside "$CONSOLE" verify-vmlinux --json >report || fail "status $?: $(head -c 2000 report)"
	expect_equal 0 "$(jq .summary.unexplained report)" "unexplained sites"
	echo seat >"$PARAMETERS/access"
	end_session "$CONSOLE"
	expect EACCES as alice
}

add_users
run_tests
