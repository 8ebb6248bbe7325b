# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# KTAP for shell tests. A test defines functions called test_*, then calls
# run_tests. Each runs in a subshell, in an empty folder, and fails at its first
# failing command. One that fails inside $(...) or <(...), where the shell would go on
# with empty output, fails the case too. ONLY=PATTERN picks cases.

SKIP_STATUS=4

fail() {
	echo "$*" >&2
	exit 1
}

skip() {
	echo "$*"
	exit $SKIP_STATUS
}

# expect_equal EXPECTED ACTUAL [WHAT]
expect_equal() {
	[[ $1 == "$2" ]] || fail "${3:-value}: expected '$1', got '$2'"
}

# expect_match REGEX FILE
expect_match() {
	grep -aqE -- "$1" "$2" || fail "expected /$1/ in: $(head -n 30 "$2")"
}

# expect_no_match REGEX FILE
expect_no_match() {
	local status=0
	grep -aE -m 10 -- "$1" "$2" || status=$?
	((status == 1)) || fail "did not expect /$1/ in $2"
}

# expect_jq EXPECTED [OPTION...] FILTER: what jq makes of ./stdout.
expect_jq() {
	local actual
	actual=$(jq -rc "${@:2}" stdout) || fail "jq failed on: $(head -c 300 stdout)"
	expect_equal "$1" "$actual" "${*: -1}"
}

# expect_schema PROGRAM [FILE]: the file, or ./stdout, is JSON as that program's schema has it.
expect_schema() {
	/usr/bin/python3 -c 'import json, sys, jsonschema
jsonschema.validate(*(json.load(open(path)) for path in sys.argv[1:]))' "${2:-stdout}" "$TOP/docs/$1.schema.json"
}

# expect_status STATUS COMMAND...: leaves its output in ./stdout and ./stderr.
expect_status() {
	local expected=$1 status=0
	shift
	"$@" >stdout 2>stderr || status=$?
	((status == expected)) ||
		fail "$*: expected status $expected, got $status: $(tail -n 30 stdout stderr)"
}

# Polling looks like progress to vm/watchdog, so a guest tells it when that is in vain.
give_up() {
	[[ ! ${CONSOLE:-} ]] || printf '\25%s\n' "$*" >"/dev/$CONSOLE"
	fail "$*"
}

# wait_until COMMAND...: the limit only turns a hang into a failure.
wait_until() {
	local deadline=$((SECONDS + 120))
	until "$@"; do
		((SECONDS < deadline)) || give_up "gave up waiting for: $*"
		sleep 0.1
	done
}

# note_failure STATUS TEXT: only a substitution writes to a pipe. A signal is how a reader
# that has seen enough ends it.
note_failure() {
	echo "$2 failed" >&2
	[[ $1 -gt 128 || ! -p /dev/stdout ]] || echo "$2 failed unseen" >>"$CASE_FAILURES"
}

run_case() {
	local scratch status start=$SECONDS CASE_FAILURES
	scratch=$(mktemp -d)
	CASE_FAILURES=$scratch.failed
	(
		set -Eeu -o pipefail
		trap 'note_failure $? "line $LINENO: $BASH_COMMAND"' ERR
		cd "$scratch"
		"$2"
	) >"$scratch.log" 2>&1
	status=$?
	! cat "$CASE_FAILURES" >>"$scratch.log" 2>/dev/null || status=1
	((SECONDS - start < 10)) || echo "# $((SECONDS - start)) s"
	case $status in
	0) sed 's/^/# /' "$scratch.log" && echo "ok $1 ${2#test_}" ;;
	"$SKIP_STATUS") echo "ok $1 ${2#test_} # SKIP $(tail -n 1 "$scratch.log")" ;;
	*) sed 's/^/# /' "$scratch.log" && echo "not ok $1 ${2#test_}" && failures=1 ;;
	esac
	rm -rf "$scratch"{,.log,.failed}
}

# Runs the cases in the order of the file.
run_tests() {
	local cases name number=0 failures=0
	mapfile -t cases < <(sed -n 's/^\(test_[a-z0-9_]*\)() .*/\1/p' "$0" | grep -E "${ONLY:-.}")
	set +e
	echo "KTAP version 1"
	echo "1..${#cases[@]}"
	for name in "${cases[@]}"; do
		run_case $((++number)) "$name"
	done
	exit $failures
}
