# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034
# For tests on the build machine of what a guest of $KERNEL has left behind. The guest boots
# once, and its files stay in build/captures/ until something changes that they depend on.
# shellcheck source=vm/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/vm/common.sh"

select_kernel "$KERNEL"
select_userland
locate_kernel
VMLINUZ=$KERNEL_ROOT/boot/vmlinuz-$RELEASE
DEBUG_VMLINUX=$KERNEL_ROOT/usr/lib/debug/boot/vmlinux-$RELEASE
DISK=(--vmlinux "$VMLINUZ" --module-dir "$KERNEL_ROOT/lib/modules/$RELEASE"
	--module-dir "$TOP/build/$KERNEL")
export PATH=$TOP/tools:$PATH DEBUGINFOD_URLS=

# check FILE [OPTION...]: a later --vmlinux overrides.
check() {
	verify-vmlinux "${DISK[@]}" --live "$@"
}

# An older perf cannot read what the guests' has recorded.
use_the_guests_perf() {
	local tree
	tree=$("$VM/fetch-tree" "$PINNED_SUITE" amd64 host linux-perf) || exit
	mkdir -p "$tree/only-perf"
	[[ -L $tree/only-perf/perf ]] || ln -sf ../usr/bin/perf "$tree/only-perf"
	PATH=$tree/only-perf:$PATH
}

# sources_for USE: those of the programs that a guest depends on, if it uses them for that.
# A snapshot holds bytes and the kernel's state, which neither the replay nor a report alters.
sources_for() {
	case $1 in
	nothing) ;;
	saving) sources_for checking | grep -vE '^(lib/replay|tools/output)/' ;;
	checking) find lib tools common elf_synth.[ch] -name '*.[ch]' ;;
	*) die "a guest uses the programs for nothing, saving or checking; not for '$1'." ;;
	esac
}

# guest_inputs USE
guest_inputs() (
	shopt -s nullglob
	cd "$TOP" || exit
	{
		sources_for "$1"
		find selftests/{vm,dump,profile,guest/lib,guest/programs} -type f ! -name '*.pyc'
		printf '%s\n' selftests/{capture,sample,ktap,verify,perf}.sh "build/$KERNEL"/*/*.ko
	} | LC_ALL=C sort | xargs cksum
	cksum <"$VMLINUZ"
	cat "$USERLAND.recipe"
)

# capture USE COMMAND...: sets CAPTURE to a folder that the command has filled, now or earlier.
# Any failure in it ends the test. $RECIPE is the text of the functions that it calls.
capture() {
	local key words="$*"
	CAPTURE=$TOP/build/captures/$KERNEL-${words//[^A-Za-z0-9=.-]/_}
	key=$(guest_inputs "$1" && echo "${RECIPE:-}") || exit
	(
		set -e
		lock "$CAPTURE"
		! cmp -s "$CAPTURE.key" - <<<"$key" || exit 0
		rm -rf "$CAPTURE"{,.key}
		mkdir "$CAPTURE"
		export CAPTURING=$1
		"${@:2}" >&2
		echo "$key" >"$CAPTURE.key"
	)
	# shellcheck disable=SC2181 # In a condition, the subshell would ignore its failures.
	(($? == 0)) || exit
}

# boot OPTION... -- COMMAND...: the guest's /out is the capture.
boot() {
	"$VM/boot" --no-build --kernel "$KERNEL" --out "$CAPTURE" "$@"
}
