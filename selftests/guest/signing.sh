#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Signing as docs/install.md describes it, on a kernel that takes signed modules only.
# run: all kasan --append module.sig_enforce=1
# shellcheck source=../ktap.sh
. "$(dirname "$0")/../ktap.sh"

HEADERS=$KERNEL_ROOT/usr/src/linux-headers-$(uname -r)

# sign KEY CERTIFICATE: makes ./vmlinux_proc.ko
sign() {
	cp "$MODULE" .
	"$HEADERS/scripts/sign-file" sha256 "$1" "$2" vmlinux_proc.ko
}

expect_rejected() {
	expect_status 1 insmod "$1"
	expect_match 'Key was rejected by service' stderr
}

test_an_unsigned_module_is_rejected() {
	expect_rejected "$MODULE"
}

test_a_key_that_is_not_enrolled_is_rejected() {
	openssl req -new -x509 -newkey rsa:2048 -nodes -days 36500 -subj /CN=vmlinux_proc/ \
		-keyout mok.key -outform DER -out mok.der 2>/dev/null
	sign mok.key mok.der
	expect_equal vmlinux_proc "$(modinfo -F signer vmlinux_proc.ko)"
	expect_rejected vmlinux_proc.ko
}

test_the_kernels_key_is_accepted() {
	sign "$HEADERS"/certs/signing_key.{pem,x509}
	install -D -t "/lib/modules/$(uname -r)/updates" vmlinux_proc.ko
	depmod
	modprobe vmlinux_proc
	objdump --disassemble=kmem_cache_free /proc/vmlinux >listing
	expect_match '<kmem_cache_free>:' listing
	expect_status 0 verify-vmlinux vmlinux_proc
	expect_match '^vmlinux_proc .*\(O\)$' /proc/modules
}

run_tests
