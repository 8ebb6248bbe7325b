#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# vmlinux-stat: its other scopes and probes, and what it says when it cannot count.
# The CPU is emulated, and has no PMU.
# run: all @ends --cpu emulated
# skip: 6.12-arm64 another_architecture_is_refused
# shellcheck source=../stat.sh
. "$(dirname "$0")/../stat.sh"

# Starts it in the background, as $counter, and waits until it counts.
start_counting() {
	vmlinux-stat --json -o report "$@" 2>stderr &
	counter=$!
	wait_until grep -q counting stderr
}

expect_end() {
	local status=0
	wait "$counter" || status=$?
	expect_equal "$1" $status "status ($(<stderr))"
}

test_a_call_keeps_its_counts_when_it_migrates() {
	count 0 -e migrations,cs,faults ${SYS}_sched_setaffinity -- \
		taskset -c 0 stat-load migrate 200
	# taskset makes one call more, which may migrate too.
	expect_function '.calls == 201 and .events.faults.total == 0'
	expect_function '.events.migrations.total | . == 200 or . == 201'
	expect_function '.events.cs.total >= 200'
}

test_idle_time_is_not_charged_to_the_sleeper() {
	count 0 hrtimer_nanosleep -- sh -c 'taskset -c 0 sleep 2; taskset -c 1 sleep 2'
	expect_function '.calls == 2 and .wall_ns.total - .events["task-clock"].total > 3e9'
}

test_recursion_in_a_module_counts_once() {
	local probe
	insmod "$TEST_MODULES/vp_recurse.ko"
	for probe in best kprobe; do
		# shellcheck disable=SC2046
		count 0 $([[ $probe == best ]] || echo --kprobes) vp_recurse:vp_recurse_descend -- \
			sh -c 'echo 5 >/sys/module/vp_recurse/parameters/depth'
		expect_function '.calls == 5 and .recursive_calls == 4 and .module == "vp_recurse"'
		expect_function '.wall_ns.total == .wall_ns.max and .wall_ns.total >= 5e7'
	done
	rmmod vp_recurse
}

test_a_modules_function_gets_the_best_probe() {
	modprobe loop
	truncate -s 1M disk
	count 0 lo_ioctl -- losetup /dev/loop0 disk
	losetup -d /dev/loop0
	expect_function '.probe == env.BEST_PROBE and .module == "loop" and .calls > 0'
}

test_pid_follows_new_children_until_it_ends() {
	mkfifo go
	(read -r <go && stat-load family 10 && true) &
	start_counting $GETRESUID -p $!
	stat-load faults 5
	echo >go
	expect_end 0
	expect_function '.calls == 80 and .events["page-faults"].total == 240'
}

test_all_counts_everyone_until_a_signal() {
	start_counting $GETRESUID -a
	stat-load faults 5
	stat-load family 10
	kill -TERM "$counter"
	expect_end 0
	expect_function '.calls == 85 and .events["page-faults"].total == 255'
}

count_while_idle() {
	vmlinux-stat --json -o report -a "$@" -- sleep 0.5 || (($? == 1))
	expect_json 'all(.functions[]; .calls > 0 and .missed_returns == 0 and .recursive_calls == 0)'
	# A CPU that is idle at the end has an unfinished call, which spoils only a kprobe's count.
	expect_json '.complete == all(.functions[];
		.skipped_probes == 0 and (.probe != "kprobe" or .unfinished == 0))'
}

test_the_scheduler_and_interrupts_pair_up() {
	count_while_idle hrtimer_interrupt
	expect_function '.skipped_probes == 0'
	# Now an interrupt can arrive in the scheduler's probe, and the kernel then skips its own.
	count_while_idle schedule_idle hrtimer_interrupt
	expect_json '.functions[0].skipped_probes == 0'
	expect_json '[.functions[].events["context-switches"].total > 0] == [true, false]'
}

test_kprobes_count_alike() {
	count 0 --kprobes "0x$(awk -v name=$GETRESUID '$3 == name { print $1 }' /proc/kallsyms)" -- \
		stat-load family 50
	expect_function '.probe == "kprobe" and .calls == 400 and .events["page-faults"].total == 1200'
}

test_kprobes_own_up_to_missed_returns() {
	count 1 --kprobes $SEMOP -- stat-load sleepers 100
	expect_function '.missed_returns > 0 and .calls + .missed_returns == 100'
	expect_function '.events["page-faults"].total == .calls'
	expect_json '.complete == false'
}

test_lost_samples_are_reported_and_spoil_no_figure() {
	# shellcheck disable=SC2016
	count 1 -m 1 $GETRESUID -- sh -c \
		'kill -STOP $PPID; stat-load family 50; kill -CONT $PPID; stat-load family 50'
	expect_json '.lost_samples >= 400 and .complete == false'
	expect_function '.calls < 800 and .events["page-faults"].total == 3 * .calls'
}

test_a_function_that_the_probes_call_is_flagged() {
	needs_more_than_kprobes
	count 1 __task_pid_nr_ns -- sh -c :
	expect_function '.skipped_probes > 0'
}

test_an_unplugged_cpu_is_an_error() {
	local online=/sys/devices/system/cpu/cpu1/online
	count 2 $GETPRIORITY -- sh -c "echo 0 >$online; echo 1 >$online"
	expect_match 'CPU 1 went offline' stderr
}

test_text_says_that_there_is_no_pmu() {
	expect_status 0 vmlinux-stat -e cycles $GETRESUID -- stat-load faults 1000
	expect_match 'no PMU.* cycles' stdout
	expect_match "^$GETRESUID: 1000 calls" stdout
	expect_match 'page-faults +3000 +3\.00 +0\.00$' stdout
	expect_match '0 lost samples, 0 missed returns' stdout
	cat stdout
}

test_tracepoints_and_modifiers_count_exactly() {
	local kernel=exceptions:page_fault_kernel
	[[ $DEB_ARCH == amd64 ]] || kernel=page-faults
	count 0 -e "page-faults:k,page-faults:u,cs:u,$kernel" $GETRESUID -- stat-load faults 100
	expect_function ".events | map_values(.total) ==
		{\"page-faults:k\": 300, \"page-faults:u\": 0, \"cs:u\": 0, \"$kernel\": 300}"
	count 0 -e sched:sched_process_fork,sched:sched_process_fork:k kernel_clone -- sh -c '/bin/true; /bin/true; :'
	expect_function '[.events[].total] == [2, 2]'
}

test_globs_match_functions_once_and_spare_what_takes_no_probe() {
	local trap_handler=exc_int3
	[[ $DEB_ARCH == amd64 ]] || trap_handler=el1h_64_sync_handler
	count 0 "${SYS}_getres?id" $GETRESUID "vmlinux:${GETPRIORITY%y}*" "${trap_handler%?}?" -- stat-load faults 10
	expect_json "(.functions | map({(.name): .calls}) | add) ==
		{\"$GETRESUID\": 10, \"${SYS}_getresgid\": 0, \"$GETPRIORITY\": 0}"
	expect_json ".unprobed == [{name: \"$trap_handler\"}]"
}

# Each function that ran has one row, and the longest in all comes first.
test_hundreds_of_functions_are_ranked() {
	local globs=("${SYS}_*" 'vfs_*' 'tcp_[a-s]*') least=700
	# Without fprobes, each function takes the kernel half a second here.
	grep -qw register_fprobe /proc/kallsyms || globs=("${SYS}_get*") least=20
	count 0 -e page-faults "${globs[@]}" -- stat-load faults 100
	expect_json ".functions | length > $least"
	expect_json ".functions[] | select(.name == \"$GETRESUID\") | .calls == 100 and .events[\"page-faults\"].total == 300
		and (.wall_ns | .min <= .median and .median <= .p99 and .p99 <= .max)"
	jq -r '"\(.functions | length) functions"' report
	expect_status 0 vmlinux-stat -e page-faults "${SYS}_get[pr]*" -- stat-load faults 1000
	cat stdout
	expect_match "^ +1000( +[0-9.]+ .?s){3} +3000  $GETRESUID\$" <(sed -n 2p stdout)
	expect_no_match "${SYS}_getpriority" stdout
}

# A thread loses its ID before it dies.
test_a_function_that_never_returns_ends_with_its_task() {
	count 0 do_exit ${SYS}_exit_group -- sh -c '/bin/true; /bin/true; :'
	expect_json '[.functions[].calls] == [3, 3] and .functions[0].wall_ns.min > 0'
	count 0 do_exit $GETRESUID -- stat-load family 1
	expect_json '.functions[0].calls >= .functions[1].calls and .functions[0].unfinished == 0'
}

test_intervals_add_up_to_the_totals() {
	local load='stat-load faults 100; sleep 1; stat-load faults 50'
	count 0 -I 200 -e page-faults $GETRESUID -- sh -c "$load"
	jq -s '{total: last.functions[0], parts: [.[:-1][].functions[0]], ends: [.[:-2][].interval_end_ns]}' report >all
	mv all report
	expect_json '.total.calls == 150 and ([.parts[].calls] | add) == 150'
	expect_json '[.parts[] | .events["page-faults"] == 3 * .calls] | all'
	expect_json '([.parts[].wall_ns] | add) == .total.wall_ns.total'
	# shellcheck disable=SC2016
	# shellcheck disable=SC2016
	expect_json '[foreach .parts[].calls as $calls (0; . + $calls)] | map(select(. == 100)) | length >= 4'
	expect_json '.ends == [range(1; (.ends | length) + 1) * 2e8]'
	# An interval is printed when it ends, though nothing happens.
	expect_status 0 vmlinux-stat -I 100 -o text $GETRESUID -- sh -c 'until [ -s text ]; do sleep 0.1; done'
	expect_match "^ +0\.100 +0 .*  $GETRESUID\$" text
}

# refused REGEX ARGUMENT...: the last report stays, and no command runs.
refused() {
	local old='1 s elapsed, 0 lost samples, 0 missed returns.'
	echo "$old" >report
	count 2 "${@:2}"
	expect_match "$1" stderr
	expect_equal "$old" "$(<report)"
	[[ ! -e ran ]] || fail "the command ran"
}

test_bad_input_is_refused() {
	local twice trap_handler=exc_int3
	[[ $DEB_ARCH == amd64 ]] || trap_handler=el1h_64_sync_handler
	twice=$(awk '$2 == "t" && $3 !~ /^__pfx/ && seen[$3]++ { print $3; exit }' /proc/kallsyms)
	refused 'name a kernel function' -- touch ran
	refused "no event is called 'cycle'" -e cycle vfs_read
	refused "no event or tracepoint is called 'sched:none'" -e sched:none vfs_read
	refused 'the modifiers that apply' -e cycles:S vfs_read
	refused 'takes milliseconds' -I 0 vfs_read
	refused "no function matches 'vp_none.'" 'vp_none*' -- touch ran
	refused "with '.' there are more than 1024" '*' -- touch ran
	refused "cannot probe $trap_handler" "${trap_handler%?}?" -- touch ran
	refused 'exclude each other' -a -p 1 vfs_read
	refused 'process ID' -p 1x vfs_read
	refused 'No such process' -p 4000000 vfs_read
	refused 'power of two' -m 3 vfs_read
	refused 'more than 1024 functions' f{1..1025}
	refused 'no function .a\\x1bb' $'a\eb' -- touch ran
	refused 'several functions' "$twice" -- touch ran
	refused "cannot probe $trap_handler" vfs_read "$trap_handler" -- touch ran
	refused 'probes themselves' migrate_disable -- touch ran
	# A kernel without preemption has this one inline.
	! grep -qw __rcu_read_lock /proc/kallsyms || refused 'probes themselves' __rcu_read_lock -- touch ran
	refused 'cannot run /missing' vfs_read -- /missing
	expect_status 2 setpriv --reuid 1000 vmlinux-stat vfs_read -- true
	expect_match 'as root' stderr
}

test_another_architecture_is_refused() {
	[[ $DEB_ARCH == amd64 ]] || skip "not every arm64 CPU can pose as a 32-bit one"
	expect_status 2 linux32 vmlinux-stat vfs_read -- touch ran
	expect_match 'cannot count on i686: only x86-64 and arm64' stderr
	[[ ! -e ran ]] || fail "the command ran"
}

test_a_container_counts_its_command_only() {
	expect_status 0 unshare -pf --mount-proc vmlinux-stat $GETPRIORITY -- stat-load calls 9
	expect_match ': 9 calls' stdout
	expect_status 2 unshare -pf --mount-proc vmlinux-stat -a $GETPRIORITY -- true
	expect_match container stderr
}

test_the_manual_has_every_option() {
	local option
	for option in $(vmlinux-stat --help | grep -oE -- '--[a-z][a-z-]+'); do
		grep -qF -- "${option//-/\\-}" "$TOP/docs/man/vmlinux-stat.1" || fail "no $option"
	done
}

test_each_form_of_report_replaces_each_other() {
	local form
	for form in '' --json '-I 100' '--json -I 100' ''; do
		# shellcheck disable=SC2086
		expect_status 0 vmlinux-stat $form -o report $GETRESUID -- sleep 0.2
	done
	expect_equal 1 "$(grep -c elapsed report)"
}

run_tests
