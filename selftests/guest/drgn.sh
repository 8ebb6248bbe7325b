#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# run: all @ends
# shellcheck source=../ktap.sh
. "$(dirname "$0")/../ktap.sh"

test_drgn_reads_static_variables() {
	insmod "$MODULE"
	echo 77 >/proc/sys/vm/swappiness
	cat >script.py <<-'EOF'
		print(prog["vm_swappiness"].value_())
		print(prog["init_uts_ns"].name.release.string_().decode())
		print(hex(prog["jiffies_64"].address_))
	EOF
	expect_status 0 drgn -c /proc/vmlinux.core -s "$DEBUG_VMLINUX" script.py
	cat stderr
	expect_equal "77 $(uname -r) 0x$(awk '$3 == "jiffies_64" { print $1 }' /proc/kallsyms)" \
		"$(xargs <stdout)"
}

run_tests
