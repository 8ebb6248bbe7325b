#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Root needs no module, also on a machine that hides all that it can.
# run: all @ends
# run: all clang
# shellcheck source=../ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=../verify.sh
. "$(dirname "$0")/../verify.sh"

THROUGH_MODULE=/run/through-module
CHOSEN=(--diff --only 'jump-label,kprobe,bpf,livepatch')

# The module's own sites go with it.
other_sites() {
	jq -c '.sites[] | select(.module != "vmlinux_proc")' stdout
}

instructions() {
	objdump -d -j .text.vp_sample "$1" | grep -E '^\S+( <.*>)?:' | tail -n +2 | cut -f 1,2
}

test_a_user_is_told_both_ways_in() {
	AS=as_user expect_status 2 verify
	expect_match 'sudo.*modprobe vmlinux_proc' stderr
}

test_the_module_and_kcore_agree_site_for_site() {
	load_module
	insmod "$TEST_MODULES/vp_sample.ko"
	hook_things
	with_fentry_if_possible vfs_rmdir sleep 1000 &
	wait_until grep -q vfs_rmdir "$TRACING/enabled_functions"
	expect_clean "${CHOSEN[@]}"
	other_sites >"$THROUGH_MODULE"
	expect_match '"bpf"' "$THROUGH_MODULE"
	instructions /proc/vmlinux >/run/listing
	rmmod vmlinux_proc
	expect_clean "${CHOSEN[@]}"
	other_sites | diff "$THROUGH_MODULE" -
}

test_a_profile_gets_its_code() {
	perf record -q -e cpu-clock --no-bpf-event -o perf.data -- dd if=/dev/zero of=/dev/null count=20000
	vmlinux-snapshot --perf perf.data
	expect_match ' vp_sample_work\s+\[vp_sample\]' perf.data/kcore_dir/kallsyms
	expect_match 'bpf_trampoline' perf.data/kcore_dir/kallsyms
	expect_status 0 perf report -v --stdio -i perf.data
	expect_match 'Using .*kcore_dir/kcore' stderr
}

# Only a reboot ends a lockdown, so the cases from here on run under it.
test_nothing_that_hides_addresses_matters() {
	insmod "$TEST_MODULES/vp_poke.ko"
	address_of vfs_dedupe_file_range >/run/address
	sysctl -q kernel.kptr_restrict=2 net.core.bpf_jit_harden=1
	umount -R /sys/kernel/debug "$TRACING"
	if kernel_has SECURITY_LOCKDOWN_LSM; then
		mount -t securityfs securityfs /sys/kernel/security
		echo integrity >/sys/kernel/security/lockdown
	fi
	dmesg --clear
	expect_clean "${CHOSEN[@]}"
	other_sites | grep -v '"module":"vp_poke"' | diff "$THROUGH_MODULE" -
	expect_status 0 snapshot -o snapshot
	expect_no_match . stderr
	expect_no_match 'ockdown' <(dmesg)
	expect_clean "${CHOSEN[@]}" --live snapshot
	other_sites | grep -v '"module":"vp_poke"' | diff "$THROUGH_MODULE" -
	instructions snapshot | diff /run/listing -
	nm snapshot >symbols
	expect_match ' t bpf_trampoline' symbols
}

test_a_foreign_change_is_found() {
	poke $(($(</run/address) + 40)) f4f4
	expect_status 1 verify
	expect_match '^/proc/kcore against' stdout
	expect_match '^unexplained: \S+ vfs_dedupe_file_range' stdout
}

# The random number generator flips a static key when it gets ready: let it, first.
head -c 1 /dev/random >/dev/null
run_tests
