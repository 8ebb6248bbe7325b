#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Lint's check of the layering finds each kind of fault, planted in a tiny tree.
# run: quick -
# shellcheck source=../ktap.sh
. "$(dirname "$0")/../ktap.sh"

LAYERS=$(realpath "$(dirname "$0")/../../.ci/layers.py")

# plant FILE LINE...: adds the lines to the file.
plant() {
	mkdir -p "$(dirname "$1")"
	printf '%s\n' "${@:2}" >>"$1"
}

make_clean_tree() {
	plant lib/util/text.h '/* EM_X86_64 is only mentioned here. */'
	plant lib/state/object.h '#include "util/text.h"'
	plant lib/state/object.c '#include "state/object.h"'
	plant lib/replay/x86/arch.c '#include "state/object.h"' '#ifdef __x86_64__' '#endif'
	plant tools/snapshot/output.h ''
	plant tools/process/maps.h ''
	plant tools/process/snapshot.c '#include "snapshot/output.h"'
	expect_status 0 "$LAYERS" .
}

expect_fault() {
	expect_status 1 "$LAYERS" . "${@:2}"
	expect_equal 1 "$(wc -l <stdout)" "number of faults in $(<stdout)"
	expect_match "$1" stdout
}

compile() {
	local file
	for file; do
		mkdir -p "objects/$(dirname "$file")"
		cc -Ilib -Itools -c -o "objects/${file%.c}.o" "$file"
	done
}

test_an_include_upward() {
	make_clean_tree
	plant lib/util/error.c '#include "state/object.h"'
	expect_fault 'util/error.c: uses lib/state/object.h, which is above'
}

test_a_call_upward() {
	make_clean_tree
	plant lib/replay/x86/arch.c 'void start(void) {}'
	plant lib/state/object.c 'void start(void);' 'void link_all(void) { start(); }'
	compile lib/replay/x86/arch.c lib/state/object.c
	expect_fault 'state/object.c: uses lib/replay/x86/arch.c, which is above' objects
}

test_one_name_for_two_functions() {
	make_clean_tree
	plant lib/replay/x86/arch.c 'void start(void) {}'
	plant lib/state/object.c 'void start(void) {}'
	compile lib/replay/x86/arch.c lib/state/object.c
	expect_status 1 "$LAYERS" . objects
	expect_match 'object.c: start is also defined in lib/replay/x86/arch.c' stderr
}

test_a_circle_of_files() {
	make_clean_tree
	plant lib/state/check.h '#include "state/object.h"'
	plant lib/state/object.h '#include "check.h"'
	expect_fault 'circle: .*state/check.h -> lib/state/object'
}

test_a_circle_behind_a_shared_header() {
	make_clean_tree
	plant lib/replay/x86/x86.h 'void cfi(void), endbr(void);'
	plant lib/replay/x86/cfi.c '#include "replay/x86/x86.h"' 'void cfi(void) { endbr(); }'
	plant lib/replay/x86/endbr.c '#include "replay/x86/x86.h"' 'void endbr(void) { cfi(); }'
	compile lib/replay/x86/{cfi,endbr}.c
	expect_fault 'circle: .*x86/cfi.c -> lib/replay/x86/endbr' objects
}

test_a_circle_of_python_modules() {
	make_clean_tree
	plant tools/gdb/package/elf.py 'from .kernel import Kernel'
	plant tools/gdb/package/kernel.py 'from . import console, elf'
	expect_fault 'circle: .*package/elf.py -> tools/gdb/package/kernel'
}

test_a_circle_of_folders_in_one_row() {
	make_clean_tree
	plant tools/snapshot/kernel.c '#include "process/maps.h"'
	expect_fault 'circle: .*tools/process/ -> tools/snapshot/'
}

test_a_test_of_the_architecture() {
	local test
	make_clean_tree
	for test in 'if (machine == EM_AARCH64)' '#ifdef __x86_64__' '#if defined(__aarch64__)'; do
		echo "$test" >lib/state/check.c
		expect_fault 'state/check.c: tests the architecture'
	done
}

test_a_folder_without_a_row() {
	make_clean_tree
	plant tools/new/thing.c ''
	expect_fault 'tools/new/thing.c: its folder has no row'
}

run_tests
