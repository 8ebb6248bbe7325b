#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# An allow-list that is learnt under systemd, with libbpf-tools at work, holds after a reboot.
# run: all 6.12
# shellcheck source=../ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=../capture.sh
. "$(dirname "$0")/../capture.sh"

learn_and_reboot() {
	boot --userland trixie-tracers -- selftests/guest/lib/under-systemd first_boot
	cp "$CAPTURE/learnt" "$CAPTURE/list"
	boot --userland trixie-tracers -- selftests/guest/lib/under-systemd second_boot
}

"$VM/fetch-userland" trixie-tracers "$DEB_ARCH"
capture checking learn_and_reboot

test_the_list_has_systemds_programs_and_the_tracers() {
	expect_equal 0 "$(<"$CAPTURE/learnt.status")" status
	expect_match '^hook cgroup .* bpf:sd_' "$CAPTURE/learnt"
	expect_match '^hook .* process:execsnoop' "$CAPTURE/learnt"
}

test_after_a_reboot_the_journal_gets_one_line() {
	expect_equal 1 "$(wc -l <"$CAPTURE/clean")" "lines in $(<"$CAPTURE/clean")"
	expect_match '^OK: ' "$CAPTURE/clean"
}

test_services_that_restart_are_no_alarm() {
	expect_equal 0 "$(<"$CAPTURE/watch.status")" "status after $(sed -n /not-allowed/p "$CAPTURE/watch")"
}

test_one_more_tracer_is_a_warning_in_the_journal() {
	expect_match '^NOT ALLOWED' "$CAPTURE/warnings"
	expect_match '^not allowed: hook .* process:runqlat' "$CAPTURE/warnings"
	expect_no_match '^OK|execsnoop' "$CAPTURE/warnings"
}

run_tests
