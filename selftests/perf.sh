# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# For tests that record vp_spin with perf, and compare listings with the live code.

SPIN=/sys/module/vp_spin/parameters/spin

# record FILE [OPTION...]. Without --no-bpf-event, perf waits a second at the end.
record() {
	perf record -q -e cpu-clock -c 250000 --no-bpf-event -o "$@" -- cat $SPIN
}

# Reduces a listing of objdump or perf to "ADDRESS MNEMONIC" lines.
instructions() {
	sed -nE 's/^( *[0-9.]+ +:)? *(ffff[0-9a-f]{12}):\s+([a-z][a-z0-9.]*).*/\2 \3/p' "$@" | sort -u
}

# disassemble FUNCTION [FILE]
disassemble() {
	objdump --no-show-raw-insn --disassemble="$1" "${2:-/proc/vmlinux}" | instructions
}

# expect_live_samples LISTING WANTED: it has samples, and no instruction but those wanted.
expect_live_samples() {
	expect_match '^ +([1-9][0-9]*\.[0-9]+|0\.[0-9]*[1-9][0-9]*) +: +ffff' "$1"
	expect_equal '' "$(instructions "$1" | comm -23 - "$2" | head -n 5)" 'instructions that are not live'
}

# expect_listing LISTING WANTED: the same for a whole function.
expect_listing() {
	expect_live_samples "$@"
	(($(instructions "$1" | wc -l) > 5)) || fail "too few instructions in: $(head -n 30 "$1")"
}

# expect_annotation FUNCTION WANTED [OPTION...]: leaves ./stdout.
expect_annotation() {
	expect_status 0 ${AS:+"$AS"} perf annotate --stdio "${@:3}" -s "$1"
	expect_listing stdout "$2"
}
