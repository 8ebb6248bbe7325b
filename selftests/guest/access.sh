#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Who may read, with real logins. seats.sh has ssh and the desktop.
# run: quick 6.12
# run: all @all
# run: all kasan
# shellcheck source=../ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=lib/logins.sh
. "$(dirname "$0")/lib/logins.sh"

NO_CAPABILITIES=(setpriv --bounding-set -all --inh-caps -all)
CONTAINER=(unshare --pid --fork --mount-proc)

log_in_at_front() {
	log_in alice tty2
	busybox chvt 2
	expect read inside tty2
}

test_with_nobody_logged_in_only_root_reads() {
	begin
	FILES='vmlinux vmlinux.exec vmlinux.core' expect read
	expect EACCES as alice
	expect_advice 'not logged in at .* console. Log in there' as alice
}

test_uid_0_gains_nothing_from_a_waiting_getty() {
	begin
	setsid agetty --noissue tty1 linux &
	echo $! >"$SESSIONS/getty.pid"
	wait_until test /proc/$!/fd/0 -ef /dev/tty1
	expect EACCES "${NO_CAPABILITIES[@]}"
	expect_advice CAP_SYS_RAWIO "${NO_CAPABILITIES[@]}"
}

test_only_the_user_in_front_reads() {
	begin
	log_in_at_front
	log_in bob tty3
	expect read as alice
	expect EACCES inside tty3
	FILES=vmlinux.core expect EACCES inside tty2
	FILES=vmlinux.core expect EACCES as alice --inh-caps +dac_override --ambient-caps +dac_override
	busybox chvt 3
	expect read inside tty3
	expect EACCES inside tty2
}

test_chvt_ends_access_to_an_open_file() {
	begin
	log_in_at_front
	hold_open tty2
	expect_held read tty2
	busybox chvt 3
	expect_held EACCES tty2
	busybox chvt 2
	expect_held read tty2
}

test_logout_ends_access_for_a_nohup_job() {
	begin
	log_in_at_front
	inside tty2 eval "nohup $PUPPET -c job 6<&0 &"
	await_session job
	hold_open job
	expect_held read job
	end_session tty2
	expect_equal alice "$(stat -c %U /dev/tty2)" "the owner of the node"
	expect EACCES inside job
	expect_held EACCES job
	# The node is still hers to open, but that is no login.
	inside job eval 'exec 4<>/dev/tty2'
	expect EACCES inside job
	# Nor is it when root writes a message there.
	expect EACCES inside job 4>/dev/tty2
}

test_the_serial_console_is_a_seat() {
	begin
	log_in alice "$CONSOLE"
	expect read inside "$CONSOLE"
	expect read as alice
	expect EACCES as bob
	echo session >"$PARAMETERS/access"
	expect read inside "$CONSOLE"
	expect EACCES as alice
	echo seat >"$PARAMETERS/access"
	end_session "$CONSOLE"
	expect EACCES as alice
}

test_session_mode_wants_that_very_terminal() {
	begin access=session
	log_in_at_front
	log_in alice tty3
	expect EACCES inside tty3
	expect EACCES inside tty2 setsid --wait
	expect_advice 'access=session' inside tty3
	hold_open tty2
	busybox chvt 3
	expect read inside tty3
	expect_held EACCES tty2
}

test_root_mode_admits_no_console_user() {
	begin
	log_in_at_front
	hold_open tty2
	echo root >"$PARAMETERS/access"
	expect EACCES inside tty2
	expect_held EACCES tty2
	expect_advice 'access=root' inside tty2
	expect read
}

test_the_group_reads_from_anywhere() {
	begin access=root gid="$PROFILERS"
	expect read as bob
	expect EACCES as alice
	FILES=vmlinux.core expect EACCES as bob
	setpriv --reuid bob --regid bob --init-groups "$PUPPET" -c bob &
	await_session bob
	hold_open bob
	expect_held read bob
	echo none >"$PARAMETERS/gid"
	expect_held EACCES bob
}

test_cap_perfmon_reads() {
	local perfmon=(as bob --inh-caps +perfmon --ambient-caps +perfmon)
	begin access=root
	expect read "${perfmon[@]}"
	FILES=vmlinux.core expect EACCES "${perfmon[@]}"
	expect EACCES "${CONTAINER[@]}" setpriv --bounding-set -all,+perfmon
	echo 2 >/proc/sys/kernel/kptr_restrict
	expect EACCES "${perfmon[@]}"
}

test_a_file_handed_on_keeps_what_root_opened() {
	begin access=root
	echo 2 >/proc/sys/kernel/kptr_restrict
	as bob cat </proc/vmlinux.core >core
	grep -qaF "OSRELEASE=$(uname -r)" core
	expect_equal EACCES "$(outcome_of as bob head -c 4 /dev/stdin </proc/vmlinux)" reopening
}

test_containers_are_refused() {
	local user=(unshare --user --map-root-user)
	begin gid="$PROFILERS"
	log_in_at_front
	expect EACCES "${user[@]}"
	expect EACCES "${user[@]}" "${CONTAINER[@]}"
	expect EACCES inside tty2 "${user[@]}"
	expect EACCES inside tty2 unshare --user --map-current-user
	expect EACCES "${CONTAINER[@]}" "${NO_CAPABILITIES[@]}"
	expect EACCES "${CONTAINER[@]}" setpriv --reuid alice
	expect EACCES "${CONTAINER[@]}" setpriv --reuid bob --regid bob --init-groups
	expect read "${CONTAINER[@]}"
	expect_advice 'user namespace' inside tty2 "${user[@]}"
	expect_advice 'PID namespace' "${CONTAINER[@]}" setpriv --reuid alice
}

# Runs a command where /dev has nodes of the terminals that belong to bob.
with_other_dev() {
	unshare --mount bash -ec 'mount -t tmpfs tmpfs /dev
		mknod /dev/tty0 c 4 0 && mknod /dev/tty2 c 4 2 && chown bob /dev/tty[02]
		exec "$@"' - "$@"
}

test_another_dev_changes_nothing() {
	begin
	log_in_at_front
	expect read with_other_dev setpriv --reuid alice
	expect EACCES with_other_dev setpriv --reuid bob
	expect EACCES with_other_dev setpriv --reuid bob sh -c 'exec "$@" 5</dev/tty2' -
	expect EACCES with_other_dev sh -c 'exec "$@" 5</dev/tty0' - setpriv --reuid bob
}

test_kptr_restrict_2_leaves_only_root() {
	begin gid="$PROFILERS"
	echo 1 >/proc/sys/kernel/kptr_restrict
	log_in_at_front
	hold_open tty2
	echo 2 >/proc/sys/kernel/kptr_restrict
	expect EACCES inside tty2
	expect_held EACCES tty2
	expect EACCES as bob
	expect_advice 'kptr_restrict is 2' inside tty2
	expect read
}

test_a_wrong_parameter_fails_insmod() {
	local parameter
	for parameter in access={everyone,,seats} gid={staff,-1,4294967295,4294967296,}; do
		dmesg --clear
		expect_status 1 insmod "$MODULE" "$parameter"
		dmesg >log
		expect_match "vmlinux_proc: ${parameter%=*}= takes" log
	done
	expect_advice 'not loaded. .*modprobe vmlinux_proc' setpriv --reuid 1002 --regid 1002 --clear-groups
	begin access=session gid=7
	expect_status 1 tee "$PARAMETERS"/{access,gid} <<<all
	expect_equal 'session 7' "$(cat "$PARAMETERS"/{access,gid} | xargs)"
}

# Last, as only a reboot ends a lockdown.
test_lockdown_for_confidentiality_refuses_everyone() {
	begin gid="$PROFILERS"
	log_in_at_front
	hold_open tty2
	exec 5</proc/vmlinux.core
	mountpoint -q /sys/kernel/security || mount -t securityfs none /sys/kernel/security
	echo integrity >/sys/kernel/security/lockdown
	expect read
	expect read inside tty2
	echo confidentiality >/sys/kernel/security/lockdown
	FILES='vmlinux vmlinux.exec vmlinux.core' expect EPERM
	expect EPERM inside tty2
	expect EPERM as bob
	expect_held EPERM tty2
	expect_equal EPERM "$(outcome_of head -c 4 <&5)" "root's open file"
	exec 5<&-
	expect_advice 'lockdown=confidentiality'
}

add_users
run_tests
