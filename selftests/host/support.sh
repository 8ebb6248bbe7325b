#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The table of tested kernels in docs/support.md follows vm/kernels.list.
# With --print, prints the table as it should be.
# run: quick 6.12
# shellcheck source=../ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=../vm/common.sh
. "$(dirname "$0")/../vm/common.sh"

print_table() {
	local name suite arch origin sets tests
	echo '| Name | Debian suite | Architecture | Package | Tests |'
	echo '|---|---|---|---|---|'
	while read -r name suite arch origin sets; do
		case ,$sets, in
		*,ends,*) tests='the module, the verifier and the tools' ;;
		*,all,*) tests='the module and the verifier' ;;
		*,flavour,*) tests='the verifier' ;;
		*,basic,*) tests='the files, access and the verifier' ;;
		*,lean,*) tests='code only, with its System.map' ;;
		*,series,*) tests='dumps, and /proc/kcore' ;;
		*) tests='the verifier, and those that need this kernel' ;;
		esac
		[[ ,$sets, != *,quick,* ]] || tests+="; also in \`make check\`"
		echo "| \`$name\` | $suite | $arch | \`$origin\` | $tests |"
	done < <(without_comments "$VM/kernels.list")
}

test_the_table_lists_the_test_kernels() {
	diff -u <(sed -n '/^## Tested/,/^## /p' "$TOP/docs/support.md" | grep '^|') <(print_table)
}

if [[ ${1:-} == --print ]]; then print_table; else run_tests; fi
