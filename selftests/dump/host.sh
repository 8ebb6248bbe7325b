# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# For scripts on the build machine that dump a guest of $KERNEL into $DUMPS. The guest logs
# "now NAME" when it is the host's turn, and goes on when it reads a line.
# shellcheck source=../capture.sh
. "$(dirname "${BASH_SOURCE[0]}")/../capture.sh"

# A dump needs the kernel's types, which without BTF are in its DWARF.
[[ ! -e $DEBUG_VMLINUX ]] || grep -q '^CONFIG_DEBUG_INFO_BTF=y' "$KERNEL_ROOT/boot/config-$RELEASE" ||
	DISK+=(--vmlinux "$DEBUG_VMLINUX")

# start_guest OPTION of vm/boot... [-- COMMAND...]
start_guest() {
	# An earlier guest's log would say that this one is ready.
	rm -f "$DUMPS/console.log"
	SOCKETS=$(mktemp -d)
	"$VM/boot" --no-build --kernel "$KERNEL" --out "$DUMPS" --control "$SOCKETS" "$@" &
	GUEST=$!
	trap 'kill "$GUEST" 2>/dev/null || true; rm -rf "$SOCKETS"' EXIT
}

control() {
	"$VM/control" "$SOCKETS" "$@"
}

# await_guest NAME: what the guest has written to /out by then is in $DUMPS.
await_guest() {
	until grep -aqs "now $1"$'\r' "$DUMPS/console.log"; do
		kill -0 "$GUEST" 2>/dev/null || die "the guest ended before it was $1."
		sleep 0.1
	done
	[[ ! -e $SOCKETS/work.img ]] || control collect "$DUMPS"
}

release_guest() {
	control cont
	control type go
}

finish_guest() {
	release_guest
	wait "$GUEST"
}

# dump FORMAT NAME: most of a guest's memory is zeros, which need no room.
dump() {
	control dump "$1" "$DUMPS/$2"
	fallocate --dig-holes "$DUMPS/$2"
}

# dumps TEST COMMAND...: the test's name is there for the folder's.
dumps() {
	DUMPS=$CAPTURE
	"${@:2}"
}

# use_dumps USE COMMAND...: runs it to fill $DUMPS, unless that has been done. capture.sh has
# the uses. A test calls this before it defines its cases, which are no part of the recipe.
use_dumps() {
	RECIPE=$(declare -f) capture "$1" dumps "$(basename "$0" .sh)" "${@:2}"
	DUMPS=$CAPTURE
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

# called_pads_checked_by_form REPORT: jq's numbers cannot hold an address.
called_pads_checked_by_form() {
	python3 - "$1" <<-'EOF'
		import json, sys
		sites = json.load(open(sys.argv[1]))["sites"]
		called = {(site["module"], int(site["address"], 16) + 5 +
		           int.from_bytes(bytes.fromhex(site["live"])[1:5], "little", signed=True))
		          for site in sites if site["detail"] == "call through the callee's pad"}
		for site in sites:
		    if site["checked"] == "form" and (site["module"], int(site["address"], 16)) in called:
		        print(site["address"])
	EOF
}

# expect_one_change DUMP ADDRESS: the byte at that address is unexplained, and no other.
expect_one_change() {
	expect_status 1 check "$1" --json
	expect_jq "$2" '.sites[].address'
}
