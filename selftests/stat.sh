# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034
# What the guest tests of vmlinux-stat share.
# shellcheck source=ktap.sh
. "$(dirname "${BASH_SOURCE[0]}")/ktap.sh"

SYS=__x64_sys
[[ $(uname -m) == x86_64 ]] || SYS=__arm64_sys
GETPRIORITY=${SYS}_getpriority
GETRESUID=${SYS}_getresuid
SEMOP=${SYS}_semop
export BEST_PROBE=fentry
! grep -qw fprobe_return /proc/kallsyms || BEST_PROBE=fprobe
# There, ftrace cannot call a BPF trampoline.
[[ $KERNEL != 6.1-arm64 ]] || BEST_PROBE=kprobe

needs_more_than_kprobes() {
	[[ $BEST_PROBE != kprobe ]] || skip 'only kprobes'
}

# count STATUS ARGUMENT...: leaves the report in ./report.
count() {
	(expect_status "$1" vmlinux-stat --json -o report "${@:2}") || fail "$(cat report)"
}

expect_json() {
	jq -e "$1" report >/dev/null || fail "expected $1 in: $(<report)"
}

expect_function() {
	expect_json ".functions[0] | $1"
}

probes_in_kernel() {
	cat /sys/kernel/debug/kprobes/list /sys/kernel/tracing/{kprobe_events,enabled_functions}
	grep vmlinux_stat /proc/kallsyms || true
}

probes_are() {
	[[ $(probes_in_kernel) == "$1" ]]
}
