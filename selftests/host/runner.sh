#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# What selftests/run repeats and what it resumes, in a repository of two tiny tests.
# run: quick -
# shellcheck source=../ktap.sh
. "$(dirname "$0")/../ktap.sh"

SELFTESTS=$(realpath "$(dirname "$0")/..")

commit() {
	git -C tree add .
	git -C tree -c user.name=test -c user.email=test@localhost commit -qm test --allow-empty
}

# Each test notes that it ran, and its one case is the script NAME.sh beside the tree.
make_tree() {
	local name
	git init -q tree
	mkdir -p tree/{tools,selftests/{host,process,vm}}
	cp "$SELFTESTS/run" tree/selftests
	cp "$SELFTESTS"/vm/{common.sh,kernels.list} tree/selftests/vm
	echo programs guest-programs: | tee tree/{tools,selftests/process}/Makefile >/dev/null
	echo /build/ >tree/.gitignore
	for name in a b; do
		printf '%s\n' '#!/bin/sh' '# run: quick -' "echo $name >>../ran" \
			"echo 1..1; sh ../$name.sh && echo ok 1 case" >"tree/selftests/host/$name.sh"
		chmod +x "tree/selftests/host/$name.sh"
		: >"$name.sh"
	done
	commit
}

# expect_run STATUS 'TESTS THAT RUN' ARGUMENT...
expect_run() {
	: >ran
	expect_status "$1" env -u FUZZ_SECONDS JOBS=1 ONLY="${PICK:-}" tree/selftests/run "${@:3}"
	expect_equal "$2" "$(sort ran | xargs)" "tests that ran"
}

test_only_the_failure_is_repeated() {
	make_tree
	echo false >b.sh
	expect_run 1 'a b' all
	expect_run 1 b all
	expect_match "^pass a: 1 cases, earlier, at $(git -C tree rev-parse --short=7 HEAD)" stdout
	expect_match '^1 passed, 1 failed' stdout
	: >b.sh
	expect_run 0 b all
	expect_run 0 '' all
	expect_match '^2 passed, 0 failed' stdout
}

test_the_quick_tier_and_a_pattern_always_run() {
	make_tree
	expect_run 0 'a b' all
	expect_run 0 'a b' quick
	expect_run 0 a all a
}

test_a_later_failure_cancels_a_pass() {
	make_tree
	expect_run 0 'a b' all
	echo false >a.sh
	expect_run 1 a all a
	expect_run 1 a all
}

test_a_changed_tree_is_never_resumed() {
	make_tree
	expect_run 0 'a b' all
	echo >>tree/tools/Makefile
	commit
	expect_run 0 'a b' all
	touch tree/new
	expect_run 0 'a b' all
	expect_run 0 'a b' all
	rm tree/new
	expect_run 0 'a b' all
}

test_a_mended_test_or_a_page_repeats_only_what_names_it() {
	make_tree
	expect_run 0 'a b' all
	echo '# page.md' >>tree/selftests/host/b.sh
	commit
	expect_run 0 b all
	echo >tree/other.md
	commit
	expect_run 0 '' all
	echo >tree/page.md
	commit
	expect_run 0 b all
	echo >>tree/selftests/host/b.sh
	echo >tree/selftests/helper.sh
	commit
	expect_run 0 'a b' all
}

test_a_pass_at_a_commit_that_is_gone_does_not_count() {
	make_tree
	expect_run 0 'a b' all
	sed -i 's/[0-9a-f]\{8\} $/00000000/' tree/build/results/*_a.sh*
	expect_run 0 a all
}

test_a_pass_holds_for_the_same_release_of_a_kernel_only() {
	local release=$PWD/cache/kernels/6.1/release
	make_tree
	sed -i 's/quick -/quick 6.1/' tree/selftests/host/b.sh
	install /bin/true tree/selftests/vm/build
	commit
	export VMLINUX_PROC_CACHE=$PWD/cache
	mkdir -p "${release%/*}"
	echo 6.1.1 >"$release"
	expect_run 0 'a b' all
	echo 6.1.1 >"$release"
	expect_run 0 '' all
	echo 6.1.2 >"$release"
	expect_run 0 b all
}

test_an_edit_during_the_run_spoils_it() {
	make_tree
	echo 'echo >>tools/Makefile' | tee a.sh >b.sh
	expect_run 0 'a b' all
	git -C tree checkout -q .
	expect_run 0 'a b' all
}

test_some_cases_do_not_stand_for_all() {
	make_tree
	PICK=one expect_run 0 'a b' all
	expect_run 0 'a b' all
}

test_the_longest_starts_first() {
	make_tree
	expect_run 0 'a b' quick
	sed -i 's/^[0-9]*/1000/' tree/build/results/*_b.sh*
	expect_run 0 'a b' quick
	expect_equal 'b a' "$(xargs <ran)"
}

run_tests
