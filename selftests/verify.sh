# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# For guest tests of verify-vmlinux: running it, and ways to make the kernel patch itself.

TRACING=/sys/kernel/tracing
READERS=4242

load_module() {
	[[ -e /proc/vmlinux ]] || insmod "$MODULE" gid=$READERS
}

# A reader without the kernel's state, like the user at the console.
as_user() {
	setpriv --reuid 1001 --regid $READERS --clear-groups env -C / "$@"
}

# Root without /proc/kcore has no heap to walk, and takes the printed lists.
without_heap() {
	unshare -m sh -c 'mount --bind /dev/null /proc/kcore && exec "$@"' - "$@"
}

module_folders() {
	printf '%s\n' --module-dir "/lib/modules/$(uname -r)" --module-dir "$TOP/build/$KERNEL"
}

# These use no process substitution, which would change the caller's $!.
verify() {
	local folders
	mapfile -t folders <<<"$(module_folders)"
	${AS:+"$AS"} verify-vmlinux "${folders[@]}" "$@"
}

snapshot() {
	local folders
	mapfile -t folders <<<"$(module_folders)"
	${AS:+"$AS"} vmlinux-snapshot "${folders[@]}" "$@"
}

# expect_clean [OPTION...]: nothing unexplained, and nothing left out but the
# hypervisor; without the state (AS=as_user), sites may be unconfirmed. Leaves ./stdout.
expect_clean() {
	local status=0
	verify --json "$@" >stdout 2>stderr || status=$?
	expect_no_alarm $status "^withheld${AS:+|^unconfirmed}"
}

# expect_no_alarm STATUS REGEX: ./stdout leaves things out only for such reasons. Its
# status is 2 if a site is unconfirmed, and else 0.
expect_no_alarm() {
	# shellcheck disable=SC2016
	expect_jq '[]' --arg allowed "$2" '[.sites[] | select(.mechanism == "unexplained")][:5] +
		[.unchecked[] | select((.unconfirmed | values | "unconfirmed") // .reason | test($allowed) | not)][:5]'
	expect_jq "$1" 'if any(.unchecked[]; .unconfirmed) then 2 else 0 end'
}

# expect_site FUNCTION MECHANISM DETAIL: ./stdout lists it, checked against the state.
expect_site() {
	jq -r '.sites[] | "\(.symbol) \(.mechanism) \(.checked) \(.detail)"' stdout >sites
	expect_match "^$1 $2 ${CHECKED:-state} $3" sites
}

# modules_to_try FOLDER: not those that run self-tests, or start a watchdog.
modules_to_try() {
	sed -E 's|.*/||; s/\.ko.*//' "$1/modules.order" | grep -vE '^(test_|tcrypt|.*torture|.*kunit|softdog|.*_wdt)'
}

address_of() {
	awk -v name="$1" '$3 == name { print "0x" $1; found = 1; exit } END { exit !found }' /proc/kallsyms
}

# The offset of an instruction in a function's prologue that takes any kind of probe.
probe_offset() {
	local start address
	start=$(address_of "$1")
	address=$(objdump --disassemble="$1" /proc/vmlinux |
		awk '/\t(push|stp)[ \t]/ && !found++ { sub(":", "", $1); print $1 }')
	echo $((0x$address - start))
}

add_probe() {
	echo "$1" >>$TRACING/kprobe_events
	echo 1 >$TRACING/events/kprobes/enable
}

is_a_jump() {
	[[ $(objdump -d --start-address="$1" --stop-address="$(printf 0x%x $(($1 + 5)))" /proc/vmlinux) == *$'\tjmp '* ]]
}

# The kernel lists a probe as optimized once it is queued, and writes the jump a grace period later.
probe_prologue() {
	local offset
	offset=$(probe_offset "$1")
	add_probe "p $1+$offset"
	! kernel_has OPTPROBES || wait_until is_a_jump "$(printf 0x%x $(($(address_of "$1") + offset)))"
}

remove_probes() {
	[[ ! -e $TRACING/events/kprobes/enable ]] || echo 0 >$TRACING/events/kprobes/enable
	: >$TRACING/kprobe_events
}

# Tracing everything would slow an emulated guest to a crawl, so nothing is recorded.
set_tracer() {
	echo 0 >$TRACING/tracing_on
	echo nop >$TRACING/current_tracer
	echo "${2:-}" >$TRACING/set_ftrace_filter
	echo "$1" >$TRACING/current_tracer
}

# poke ADDRESS HEX: changes the running kernel's read-only memory.
poke() {
	[[ -e /sys/module/vp_poke ]] || insmod "$TEST_MODULES/vp_poke.ko"
	printf '%x %s' "$1" "$2" >/sys/module/vp_poke/parameters/poke
}

kernel_has() {
	grep -q "^CONFIG_$1=y" "/boot/config-$(uname -r)"
}

has_fentry() {
	kernel_has DEBUG_INFO_BTF && kernel_has DYNAMIC_FTRACE_WITH_DIRECT_CALLS
}

# with_fentry_if_possible FUNCTION COMMAND...: becomes the command.
with_fentry_if_possible() {
	! has_fentry || exec with-fentry "$@"
	exec "${@:2}"
}

# A static key in the scheduler is on until every task has switched.
load_livepatch() {
	insmod "$TEST_MODULES/vp_livepatch.ko"
	wait_until grep -q 0 /sys/kernel/livepatch/vp_livepatch/transition
}

# One hook of each kind, BPF aside. It needs both vmlinux_proc and vp_sample.
hook_things() {
	echo 1 >/sys/module/vp_sample/parameters/flip
	echo 1 >$TRACING/events/kmem/enable
	set_tracer function "vfs_* $(! kernel_has INET || echo 'tcp_*') vp_sample_work"
	add_probe 'p vfs_link'
	probe_prologue vfs_unlink
	! kernel_has LIVEPATCH || load_livepatch
}

flip_keys() {
	local sched=/sys/kernel/debug/sched
	echo 1 >"$TRACING/events/kmem/kmem_cache_free/enable"
	echo 1 >/sys/module/vp_sample/parameters/flip
	if [[ -d $sched ]]; then echo LB_MIN >"$sched/features"; else echo LB_MIN >"${sched}_features"; fi
	[[ ! -e $sched/preempt ]] || echo full >"$sched/preempt" || kernel_has PREEMPT_RT
}

# expect_flipped_keys: in ./stdout.
expect_flipped_keys() {
	expect_site kmem_cache_free jump-label 'tracepoint kmem_cache_free is on'
	expect_site vp_sample_work jump-label 'vp_sample_key \[vp_sample\] is on'
	expect_site '\S+' jump-label 'sched_feat_keys.* is on'
	if kernel_has HAVE_STATIC_CALL_INLINE; then
		expect_site vp_sample_work static-call 'vp_sample_call .* calls vp_sample_negate'
		expect_site kmem_cache_free static-call '.* calls trace_event_raw_event_kmem_(cache_)?free'
	fi
}

# Nothing in the guest runs the code that this breaks.
plant_changes() {
	poke $(($(address_of vfs_dedupe_file_range) + 40)) f4f4
	poke $(($(address_of sys_call_table) + 8 * 224)) 0102
	poke $(($(address_of vp_sample_negate) + 8)) f4f4
}

expect_planted_changes() {
	local AS
	for AS in '' as_user; do
		expect_status 1 verify --json vfs_dedupe_file_range sys_call_table vp_sample
		expect_jq '["vfs_dedupe_file_range","sys_call_table","vp_sample_negate"]' \
			'[.sites | sort_by(.module)[].symbol]'
	done
}

# See sample.sh.
save_sample() {
	local in_kernel=(dd if=/dev/zero of=/dev/null bs=1M count=100 status=none)
	load_module
	insmod "$TEST_MODULES/vp_sample.ko"
	modprobe -a loop dummy
	cp /proc/vmlinux /out/copy
	chmod u+w /out/copy
	if [[ $KERNEL == 6.12 ]]; then # for the fuzzers; faster sampling can swamp an emulated CPU
		perf record -q -F 499 -e cpu-clock --no-bpf-event -o /out/perf.data -- "${in_kernel[@]}"
		perf record -q -F 499 -e cpu-clock --no-bpf-event -o - -- "${in_kernel[@]}" >/out/perf.pipe
		perf record -q -F 499 -e cpu-clock:u --no-bpf-event -o /out/perf.user -- perl -e '1 for 1..1e5'
	fi
	hook_things
	cp /proc/kallsyms /out/kallsyms
	cd "$TEST_MODULES" && cp "$MODULE" vp_*.ko "$HOME" && cd "$HOME" || return
	kernel_has SECURITY && hooked=security_inode_mknod || hooked=vfs_mknod
	with_fentry_if_possible "$hooked" vmlinux-snapshot -o /out/snapshot
}
