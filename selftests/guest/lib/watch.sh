# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# A `verify-vmlinux --watch --json` that outlives the case which starts it.

WATCH=/run/watch

start_watch() {
	mkdir -p $WATCH
	echo 0 >$WATCH/mark
	(
		set +e
		trap - ERR
		verify --watch "$@"
		echo $? >$WATCH/status
	) >$WATCH/log 2>$WATCH/errors </dev/null &
}

watch_pid() {
	pgrep -ox verify-vmlinux
}

# Prints its exit status.
stop_watch() {
	kill "$(watch_pid)"
	wait_until test -s $WATCH/status
	cat $WATCH/status
}

# The lines so far are of no more interest.
mark() {
	wc -l <$WATCH/log >$WATCH/mark
}

# Puts the whole lines since the mark in ./stdout.
read_lines() {
	[[ ! -e $WATCH/status ]] || fail "the watch has ended: $(tail $WATCH/log $WATCH/errors)"
	sed -n "$(($(<$WATCH/mark) + 1)),\$ { /}\$/p }" $WATCH/log >stdout
}

# seen FILTER: whether a line since the mark passes it.
seen() {
	read_lines
	jq -es "any(try ($1))" stdout >/dev/null
}

seen_or_pause() {
	seen "$1" || { sleep 1 && false; }
}

await() {
	(wait_until seen_or_pause "$1") || fail "no line with $1 in: $(tail -n 20 stdout)"
}

verdicts() {
	grep -c '"event":"verdict"' $WATCH/log
}

has_more_verdicts_than() {
	(($(verdicts) > $1)) || { sleep 1 && false; }
}

# Has a whole check made from now on, and waits for it.
check_now() {
	local before
	before=$(verdicts)
	kill -USR1 "$(watch_pid)"
	wait_until has_more_verdicts_than "$before"
	read_lines
}
