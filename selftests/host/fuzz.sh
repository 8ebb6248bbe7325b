#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# A short seeded run of each fuzz target. With FUZZ_SECONDS, as from `make fuzz`,
# each runs that long instead, on a corpus that is kept in build/fuzz/.
# run: quick 6.12
# shellcheck source=../ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=../sample.sh
. "$(dirname "$0")/../sample.sh"

use_sample usual
KEPT=$TOP/build/fuzz
export SNAPSHOT=$SAMPLE/snapshot VMLINUZ

features_at() {
	sed -n "s/.*$1 .* ft: \([0-9]*\).*/\1/p" counts
}

# fuzz TARGET RUNS
fuzz() {
	local limit=(-seed=1 "-runs=$2") corpus=corpus
	[[ ! ${FUZZ_SECONDS:-} ]] || limit=("-max_total_time=$FUZZ_SECONDS") corpus=$KEPT/$1
	mkdir -p "$corpus"
	expect_status 0 "$TOP/build/sanitized/fuzz/$1" -timeout=120 -rss_limit_mb=4096 \
		"-artifact_prefix=$KEPT/$1-" "${limit[@]}" "$corpus" "$KEPT/seeds/$1"
	grep -E '^#[0-9]+\s+(INITED|DONE)' stderr | tee counts
	# A target whose mutations reach nothing new has too few runs, or tests nothing.
	[[ ${FUZZ_SECONDS:-} ]] || (($(features_at DONE) > $(features_at INITED)))
}

test_seeds_are_made() {
	make_tools SANITIZE=1 fuzzers
	mkdir -p "$KEPT/seeds"
	strip -g -o module.ko "$TOP/build/$KERNEL/test-modules/vp_sample.ko"
	python3 "$TOP/selftests/fuzz/seeds.py" "$SAMPLE" module.ko "$KEPT/seeds"
}

test_allow() { fuzz allow 10000; }
test_btf() { fuzz btf 10000; }
test_code_event() { fuzz code_event 10000; }
test_dump() { fuzz dump 2000; }
test_kallsyms() { fuzz kallsyms 2000; }
test_kernel_file() { fuzz kernel_file 10000; }
test_kernel_tables() { fuzz kernel_tables 10000; }
test_lists() { fuzz lists 3000; }
test_live_file() { fuzz live_file 2000; }
test_module() { fuzz module 3000; }
test_notes() { fuzz notes 3000; }
test_samples() { fuzz samples 3000; }
test_places() { fuzz places 10000; }
test_process_lists() { fuzz process_lists 10000; }
test_recording() { fuzz recording 10000; }
test_text() { fuzz text 10000; }

run_tests
