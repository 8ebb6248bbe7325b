#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# A JVM names its functions only as it ends.
# run: all 6.12
# shellcheck source=../ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=../profile/host.sh
. "$(dirname "$0")/../profile/host.sh"

"$VM/fetch-userland" trixie-java "$DEB_ARCH"
capture checking user_profiles trixie-java java

test_the_hot_loop_has_its_samples() {
	report java --annotate '*Hot.checksum*'
	expect_jq true '[.functions[] | select(.module == "jit")][0].name | test("Hot.checksum")'
	jq '.listings | max_by(.samples).instructions' stdout >hottest
	mv hottest stdout
	expect_jq true 'any(.text | test("^imul .0x3039"))'
	# QEMU takes an interrupt only where a branch has led.
	# shellcheck disable=SC2016
	expect_jq true 'max_by(.samples) as $top | $top.samples > 1000 and
		any(.address > $top.address and (.text | test("^j\\w+ " + $top.address)))'
}

# _init has no size, and the PLT follows it. It does run once, so it may have a sample of its own.
test_the_plt_is_not_taken_for_init() {
	report java
	expect_jq true 'any(.functions[].name; endswith("@plt"))'
	[[ $(jq 'any(.functions[].name; . == "_init")' stdout) == true ]] || return 0
	report java --annotate _init
	expect_jq true 'all(.listings[]; .samples == ([.instructions[].samples] | add))'
	expect_jq '[]' '[.listings[].instructions[].text | select(startswith("jmp *"))]'
}

run_tests
