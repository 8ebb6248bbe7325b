#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Who may read over ssh, on a desktop and on other terminals. host/seats.sh starts
# this with a second serial port and console=tty2.
# shellcheck source=../ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=lib/logins.sh
. "$(dirname "$0")/lib/logins.sh"

add_daemon_users() {
	local user uid=61100
	for user in sshd messagebus; do
		id "$user" &>/dev/null || echo "$user:*:$((++uid)):65534::/:/bin/false" >>/etc/passwd
	done
}

start_sshd() {
	mkdir -p /run/sshd
	ssh-keygen -q -t ed25519 -N '' -f key
	echo "127.0.0.1 $(<key.pub)" >known_hosts
	"$(command -v sshd)" -D -E "$PWD/sshd.log" -f /dev/null -h "$PWD/key" \
		-o ListenAddress=127.0.0.1 -o StrictModes=no -o AuthorizedKeysFile="$PWD/key.pub" &
	echo $! >"$SESSIONS/sshd.pid"
	wait_until grep -qs 'Server listening' sshd.log
}

# log_in_by_ssh USER: on a pseudo-terminal, as the session ssh-USER.
log_in_by_ssh() {
	ssh -F none -tt -q -i key -o UserKnownHostsFile=known_hosts -o BatchMode=yes \
		-o KexAlgorithms=curve25519-sha256 "$1@127.0.0.1" "ssh-$1" &
	await_session "ssh-$1"
}

test_ssh_admits_only_the_console_user_and_only_by_seat() {
	begin
	start_sshd
	log_in_by_ssh alice
	log_in_by_ssh bob
	expect EACCES inside ssh-alice
	log_in alice tty1
	expect read inside ssh-alice
	expect EACCES inside ssh-bob
	expect_advice 'not logged in at' inside ssh-bob
	echo session >"$PARAMETERS/access"
	expect EACCES inside ssh-alice
	expect read inside tty1
}

test_a_serial_port_that_is_no_console_is_no_seat() {
	begin
	log_in alice "$PLAIN_PORT"
	expect EACCES inside "$PLAIN_PORT"
	log_in bob "$CONSOLE"
	expect read inside "$CONSOLE"
}

test_a_console_in_the_background_is_no_seat() {
	begin
	expect_match '^tty2 ' /proc/consoles
	log_in alice tty2
	expect EACCES inside tty2
}

# unit NAME LINE...
unit() {
	printf '%s\n' '[Unit]' DefaultDependencies=no "${@:2}" >"units/$1"
}

# The session gets no terminal from systemd: only logind can hand tty7 over.
write_units() {
	mkdir units
	unit desktop.target 'Wants=desktop.service'
	unit dbus.socket '[Socket]' ListenStream=/run/dbus/system_bus_socket
	unit dbus.service Requires=dbus.socket '[Service]' \
		'ExecStart=dbus-daemon --system --address=systemd: --nofork --nopidfile'
	unit systemd-logind.service {Requires,After}=dbus.service '[Service]' Type=notify \
		ExecStart=/lib/systemd/systemd-logind TimeoutSec=infinity RuntimeDirectoryPreserve=yes \
		'RuntimeDirectory=systemd/sessions systemd/seats systemd/users'
	unit user-runtime-dir@.service '[Service]' Type=oneshot RemainAfterExit=yes ExecStart=true
	cp units/user{-runtime-dir,}@.service
	unit desktop.service {Requires,After}=systemd-logind.service '[Service]' \
		User=alice PAMName=desktop "ExecStart=$PUPPET -c desktop" \
		'Environment=XDG_SEAT=seat0 XDG_VTNR=7 XDG_SESSION_TYPE=wayland'
	printf '%s\n' {auth,account}' required pam_permit.so' \
		'session required pam_systemd.so' >/etc/pam.d/desktop
}

# systemd must be process 1, so it gets a PID namespace; the readers stay outside.
start_desktop() {
	write_units
	rm -f /etc/machine-id
	tr -d - </proc/sys/kernel/random/uuid >/etc/machine-id
	env container=test SYSTEMD_UNIT_PATH="$PWD/units" unshare --pid --kill-child --mount-proc \
		/lib/systemd/systemd --unit=desktop.target --log-target=kmsg &
	echo $! >"$SESSIONS/systemd.pid"
	await_session desktop
	rm "$SESSIONS/desktop.pid" # not a number of our namespace
}

seat_of_alice_is() {
	[[ $(outcome_of as alice head -c 4 /proc/vmlinux) == "$1" ]]
}

test_logind_admits_the_processes_of_a_desktop() {
	begin
	start_desktop
	busybox chvt 7
	expect EACCES as alice
	inside desktop eval "python3 -IS $TOP/selftests/guest/lib/compositor.py >/run/alice/log 2>&1 &"
	wait_until test -s /run/alice/log
	expect_match 'in control' /run/alice/log
	expect read as alice
	expect EACCES as bob
	busybox chvt 1
	expect EACCES as alice
	busybox chvt 7
	expect read as alice
	inside desktop eval 'kill $!'
	wait_until seat_of_alice_is EACCES
}

add_daemon_users
add_users
run_tests
