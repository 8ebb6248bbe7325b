# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034,SC2120
# Real logins in the guest, for the users alice and bob, and ways to act in them.

SESSIONS=/run/sessions
PUPPET=$TOP/selftests/guest/lib/puppet
PARAMETERS=/sys/module/vmlinux_proc/parameters
ALICE=61001 BOB=61002 PROFILERS=61010

add_users() {
	mkdir -m 777 "$SESSIONS" /run/{alice,bob}
	cat >>/etc/passwd <<-EOF
		alice:*:$ALICE:$ALICE::/run/alice:$PUPPET
		bob:*:$BOB:$BOB::/run/bob:$PUPPET
	EOF
	printf '%s\n' "alice:*:$ALICE:" "bob:*:$BOB:" "profilers:*:$PROFILERS:bob" >>/etc/group
	printf '%s required pam_permit.so\n' auth account session >/etc/pam.d/login
	declare -p PATH LC_ALL DEBUGINFOD_URLS >"$SESSIONS/environment"
}

# begin [PARAMETER...]: starts a case with a fresh module and tty1 in front.
begin() {
	trap clean_up EXIT
	chmod 755 .
	[[ ! -e /dev/tty1 ]] || busybox chvt 1
	insmod "$MODULE" "$@"
}

clean_up() {
	local file
	for file in "$SESSIONS"/*.pid; do
		[[ ! -e $file ]] || end_session "$(basename "$file" .pid)"
	done
	echo 0 >/proc/sys/kernel/kptr_restrict
	[[ ! -e $PARAMETERS ]] || rmmod vmlinux_proc
}

await_session() {
	wait_until test -s "$SESSIONS/$1.pid"
}

# log_in USER TERMINAL: through agetty and login. No new getty follows a logout.
log_in() {
	setsid agetty --autologin "$1" --noissue --local-line "$2" linux &
	echo $! >"$SESSIONS/$2.login"
	await_session "$2"
}

has_ended() {
	[[ ! -e /proc/$1 ]] || grep -qs '^State:.Z' "/proc/$1/status"
}

# When the shell ends, login does, as on any logout.
end_session() {
	local file pid
	pid=$(<"$SESSIONS/$1.pid")
	disown "$pid" 2>/dev/null || true
	kill -KILL "$pid" 2>/dev/null || true
	for file in "$SESSIONS/$1".{pid,login}; do
		[[ ! -e $file ]] || wait_until has_ended "$(<"$file")"
	done
	rm "$SESSIONS/$1".*
}

# inside SESSION COMMAND...: the session's own shell runs it.
inside() {
	local session=$SESSIONS/$1 status
	shift
	echo "${*@Q}" 1<>"$session.command"
	read -r -t 600 status <>"$session.status" || fail "no answer from $session"
	cat "$session.output"
	return "$status"
}

# as USER COMMAND...: with that user's groups, and no terminal.
as() {
	setpriv --reuid "$1" --regid "$1" --init-groups "${@:2}"
}

# Prints "read", or why the command could not read the start of an ELF file.
outcome_of() {
	local output
	output=$("$@" 2>&1 || true)
	case $output in
	$'\x7f'ELF) echo read ;;
	head:*'Permission denied'*) echo EACCES ;;
	head:*'Operation not permitted'*) echo EPERM ;;
	head:*'Input/output error'*) echo EIO ;;
	*) echo "${output@Q}" ;;
	esac
}

# expect OUTCOME [PREFIX...]: for a reader that this command prefix starts.
expect() {
	local file
	for file in ${FILES:-vmlinux vmlinux.exec}; do
		expect_equal "$1" "$(outcome_of "${@:2}" head -c 4 "/proc/$file")" \
			"/proc/$file for '${*:2}'"
	done
}

# Reads the first bytes of descriptor 5 again; the shell cannot seek.
REREAD="perl -e 'sysseek STDIN, 0, 0; exec qw(head -c 4)' <&5"

# hold_open SESSION, then expect_held OUTCOME SESSION: for a file opened earlier.
hold_open() {
	inside "$1" eval 'exec 5</proc/vmlinux'
}

expect_held() {
	expect_equal "$1" "$(outcome_of inside "$2" eval "$REREAD")" \
		"the open file of $2"
}

# expect_advice REGEX PREFIX...: what verify-vmlinux tells that reader.
expect_advice() {
	local status=0
	"${@:2}" verify-vmlinux >advice 2>&1 || status=$?
	expect_match "cannot read /proc/vmlinux[.a-z]*: .*$1" advice
	expect_equal 2 $status "the status of verify-vmlinux"
}
