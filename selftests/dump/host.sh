# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# For scripts on the build machine that dump a guest of $KERNEL. The guest makes a file
# in $DUMPS when it is the host's turn, and goes on when the host removes it.
# shellcheck source=../sample.sh
. "$(dirname "${BASH_SOURCE[0]}")/../sample.sh"

# start_guest 'ARGUMENTS of in-guest' [OPTION of vm/boot...]
start_guest() {
	# shellcheck disable=SC2086
	"$VM/boot" --no-build --kernel "$KERNEL" --out "$DUMPS" --control "$SOCKETS" \
		"${@:2}" -- "${IN_GUEST:-selftests/dump/in-guest}" $1 >&2 &
	GUEST=$!
}

control() {
	"$VM/control" "$SOCKETS" "$@"
}

await_guest() {
	until [[ -e $DUMPS/$1 ]]; do
		kill -0 "$GUEST" 2>/dev/null || die "the guest ended before it was $1."
		sleep 0.1
	done
}

# In this order, as a guest that runs may end as soon as the file has gone.
release_guest() {
	control cont
	rm "$DUMPS/$1"
}

# The dumps take the place of sample.sh's files.
take_sample() {
	:
}

# use_dumps COMMAND...: runs it to fill $DUMPS. Dumps are large, so they go when the script
# ends. KEEP_DUMPS=FOLDER keeps them there, and a later run uses them again.
use_dumps() {
	use_sample dumps
	SOCKETS=$(mktemp -d)
	DUMPS=${KEEP_DUMPS:-$(mktemp -d "$TOP/build/dumps.XXXXXX")}
	trap discard_dumps EXIT
	mkdir -p "$DUMPS"
	[[ ! -e $DUMPS/taken ]] || return 0
	set -e
	"$@"
	set +e
	touch "$DUMPS/taken"
}

discard_dumps() {
	[[ ! ${GUEST:-} ]] || ! kill "$GUEST" 2>/dev/null || wait "$GUEST" || true
	rm -rf "$SOCKETS"
	[[ ${KEEP_DUMPS:-} ]] || rm -rf "$DUMPS"
}

# Without its progress, which would run into the test's own lines.
makedumpfile() {
	command makedumpfile --message-level 4 "$@"
}

remake() {
	python3 -B "$TOP/selftests/dump/remake.py" "$@"
}

# symbol NAME [OFFSET]
symbol() {
	printf '0x%x\n' $((0x$(awk -v name="$1" '$3 == name && !found++ { print $1 }' "$DUMPS/kallsyms") + ${2:-0}))
}

# expect_same_sites REPORT: ./stdout explains what that JSON does, in the same words.
expect_same_sites() {
	jq -Sc '.sites[] | del(.file, .line, .source)' "$1" >expected
	jq -Sc '.sites[] | del(.file, .line, .source)' stdout >actual
	(($(wc -l <expected) > 10000)) || fail "too few sites in $1"
	diff expected actual >differences || fail "the sites differ: $(head differences)"
}

# expect_one_change DUMP ADDRESS: the byte at that address is unexplained, and no other.
expect_one_change() {
	expect_status 1 check "$1" --json
	expect_equal "$2" "$(jq -r '.sites[].address' stdout)" "changes in $1"
}
