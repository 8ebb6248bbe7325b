#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# A kernel that boots locked down, as under Secure Boot, with a signed module.
# run: all kasan --append lockdown=integrity
# shellcheck source=../ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=lib/logins.sh
. "$(dirname "$0")/lib/logins.sh"

HEADERS=$KERNEL_ROOT/usr/src/linux-headers-$(uname -r)
UNSIGNED=$MODULE
MODULE=/run/vmlinux_proc.ko

test_an_unsigned_module_does_not_load() {
	expect_status 1 insmod "$UNSIGNED"
	expect_match 'Operation not permitted' stderr
}

test_integrity_refuses_nobody() {
	begin gid="$PROFILERS"
	log_in alice tty1
	FILES='vmlinux vmlinux.exec vmlinux.core' expect read
	expect read inside tty1
	expect read as bob
}

test_verify_vmlinux_works_under_integrity() {
	begin
	expect_status 0 verify-vmlinux
}

test_a_module_loaded_under_confidentiality_refuses_everyone() {
	mountpoint -q /sys/kernel/security || mount -t securityfs none /sys/kernel/security
	echo confidentiality >/sys/kernel/security/lockdown
	begin gid="$PROFILERS"
	log_in alice tty1
	FILES='vmlinux vmlinux.exec vmlinux.core' expect EPERM
	expect EPERM inside tty1
	expect EPERM as bob
	expect_advice 'lockdown=confidentiality'
}

"$HEADERS/scripts/sign-file" sha256 "$HEADERS"/certs/signing_key.{pem,x509} "$UNSIGNED" "$MODULE"
add_users
run_tests
