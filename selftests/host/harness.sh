#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# What the other tests rest on: when a case fails, when a capture is made again, and what
# is fetched or asked for.
# run: quick 6.12
# shellcheck source=../ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=../capture.sh
. "$(dirname "$0")/../capture.sh"

# expect_case STATUS BODY
expect_case() {
	printf '%s\n' ". '$TOP/selftests/ktap.sh'" "test_it() { $2; }" run_tests >one.sh
	ONLY='' expect_status "$1" bash one.sh
}

# shellcheck disable=SC2016
test_a_failure_that_the_shell_would_not_see_fails_the_case() {
	expect_case 1 'expect_equal "" "$(jq . missing)"'
	expect_case 1 'cmp <(false) <(false)'
	expect_case 1 'expect_equal "" "$(false | sort)"'
	expect_case 1 'echo text >file; expect_no_match "(" file'
	expect_case 1 'expect_no_match . missing'
	expect_case 0 'expect_equal y "$(yes | head -n 1)"'
	expect_case 0 'f() { false; }; f & wait $! || true'
}

fill() {
	echo "$*" >>"$TOP/made"
	[[ ! -e $TOP/broken ]]
	touch "$CAPTURE/file"
}

# expect_captured 'USE...': those whose capture is made again.
expect_captured() {
	local use
	: >made
	for use in nothing saving checking; do capture "$use" fill "$use"; done
	expect_equal "$1" "$(xargs <made)" 'made again'
}

test_a_capture_is_made_again_only_for_what_it_depends_on() {
	cp -r "$TOP"/{common,elf_synth.[ch],selftests} .
	(cd "$TOP" && find lib tools -name '*.[ch]' -exec cp --parents -t "$OLDPWD" {} +)
	install -D /dev/null "build/$KERNEL/module/vmlinux_proc.ko"
	TOP=$PWD
	expect_captured 'nothing saving checking'
	expect_captured ''
	echo >>lib/replay/x86/alternative.c
	expect_captured checking
	echo >>tools/vmlinux-snapshot.c
	expect_captured 'saving checking'
	for file in "build/$KERNEL/module/vmlinux_proc.ko" selftests/dump/in-guest; do
		echo >>"$file"
		expect_captured 'nothing saving checking'
	done
	touch broken
	(RECIPE=other capture nothing fill nothing) &
	expect_status 1 wait $!
	rm broken
	expect_captured nothing
}

# Its PATH has every program of this machine but apt's and those named.
without_apt() {
	local name
	mkdir -p bin
	cp -sfn -t bin /usr/{s,}bin/* 2>/dev/null || true
	for name in apt-get apt-cache dpkg-query "${@:2}"; do rm -f "bin/$name"; done
	PATH=$PWD/bin expect_status "$1" bash "$VM/install-packages" vm check
}

test_without_apt_it_goes_on_or_names_what_is_missing() {
	without_apt 0
	without_apt 2 fakeroot lzop
	expect_match 'no apt, so install' stderr
	expect_equal 'fakeroot lzop' "$(sed -n 's/^  \(\S*\) .*/\1/p' stderr | xargs)"
}

test_the_newest_version_and_its_dependencies_are_chosen() {
	PYTHONPATH=$VM python3 -B - <<-'END'
		from debian import resolve, version_key
		order = ["1.0~rc1-1", "1.0-1~bpo12+1", "1.0-1", "1.0-1+b1", "1.0-10", "1.0a-1", "1.0+x-1", "1.10", "1:0.1"]
		assert sorted(reversed(order), key=version_key) == order
		packages = {p["Package"]: p for p in (
		    {"Package": "a", "Depends": "gone | b (>= 1), awk:any", "Pre-Depends": "c"},
		    {"Package": "b", "Depends": "a"}, {"Package": "c"}, {"Package": "unwanted"},
		    {"Package": "mawk", "Provides": "awk (= 1)"})}
		assert resolve(packages, [["a"]]) == ["a", "c", "b", "mawk"]
	END
}

test_an_index_that_debian_has_not_signed_is_refused() {
	mkdir -p mirror/dists/trixie
	echo 'SHA256:' >mirror/dists/trixie/InRelease
	DEBIAN_MIRROR=file://$PWD/mirror DEBIAN_SECURITY_MIRROR='' \
		expect_status 1 "$VM/debian.py" indexes trixie amd64 names
	expect_match 'is not signed by a key in' stderr
}

run_tests
