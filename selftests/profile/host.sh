# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034
# For tests and benchmarks that have a guest of $KERNEL record profiles.
# shellcheck source=../capture.sh
. "$(dirname "${BASH_SOURCE[0]}")/../capture.sh"

use_the_guests_perf
STUFFED='retbleed=stuff spectre_v2=retpoline'

# profiles BOOT_OPTIONS NAME...: in-guest has the names.
profiles() {
	boot --memory "${MEMORY:-2G}" --cpu Skylake-Server --append "$1" -- selftests/profile/in-guest "${@:2}"
}

# user_profiles USERLAND NAME...
user_profiles() {
	boot --userland "$1" -- selftests/profile/in-guest "${@:2}"
}

# report NAME [OPTION...]: of the last capture. Leaves its JSON in ./stdout.
report() {
	expect_status 0 vmlinux-profile --json "$CAPTURE/$1" "${@:2}"
	expect_no_match . stderr
	expect_schema vmlinux-profile
}
