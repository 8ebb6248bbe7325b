#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# A guest that stops getting on is ended, with its tasks' stacks. One that works is not.
# run: all 6.1
# shellcheck source=../ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=../capture.sh
. "$(dirname "$0")/../capture.sh"

export PATIENCE=25
CAPTURE=out

# expect_ended REASON TASK SCRIPT
expect_ended() {
	expect_status 2 boot --memory 512M -- bash -c "$3"
	expect_match "^boot: the guest $1" stderr
	expect_match "task:$2 " stderr
}

test_a_task_that_waits() {
	expect_ended 'made no progress' sleep 'exec sleep 1000'
	expect_match 'nanosleep\+0x' stderr
}

test_a_task_that_spins() {
	expect_ended 'made no progress' perl 'perl -e "1 while 1"'
}

test_a_test_that_polls_in_vain() {
	expect_ended 'waited in vain' sleep '. selftests/ktap.sh
		(wait_until eval "SECONDS=1000; false"); exec sleep 1000'
}

test_a_silent_task_that_works_is_left_alone() {
	expect_status 7 boot --memory 512M -- bash -c 'for i in {1..30}; do sleep 1; done; exit 7'
}

run_tests
