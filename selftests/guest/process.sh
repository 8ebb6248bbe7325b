#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# verify-vmlinux --pid and vmlinux-snapshot --pid, with no module loaded. They run in a
# guest for its root, its uprobes and the image that holds its vDSO.
# run: all @ends
# skip: 6.12-arm64 uprobes_on_nops
# shellcheck source=../ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=../verify.sh
. "$(dirname "$0")/../verify.sh"
# shellcheck source=../process/common.sh
. "$(dirname "$0")/../process/common.sh"

VDSO_FUNCTION=__vdso_clock_getres
[[ $DEB_ARCH == amd64 ]] || VDSO_FUNCTION=__kernel_clock_getres

as_nobody() {
	exec setpriv --reuid 1001 --regid 1001 --clear-groups "$@"
}

run_as_nobody() {
	(as_nobody "$@")
}

test_untouched_programs_are_clean() {
	start bash -c 'echo ready; sleep 1000; :'
	expect_process 0 --strict
	# That kernel patches its vDSO only for FEAT_ECV, which this QEMU lacks.
	[[ $KERNEL == 6.1-arm64 ]] || expect_match '^vdso \S+ alternative form ' sites
	expect_no_match '^(bash|lib)' sites
	expect_schema verify-vmlinux
	start "$BUILT/static"
	expect_process 0 --strict
	start gdb -nx -batch -ex 'shell echo ready; sleep 1000'
	expect_status 0 verify-vmlinux --pid "$PID"
	expect_match '^unexplained +0 +0$' stdout
}

test_snapshot_of_a_c_program() {
	start_target
	grep -E 'State|ctxt' "/proc/$PID/status" >before
	expect_status 0 vmlinux-snapshot --pid "$PID" -o snapshot
	grep -E 'State|ctxt' "/proc/$PID/status" | cmp - before
	expect_equal 600 "$(stat -c %a snapshot)"
	objdump --disassemble=library_function snapshot >listing
	expect_match '(call|bl)\s.*<library_secret>' listing
	expect_match "^0*$(awk '/r-xp.*library.so/ { print substr($1, 1, 9) }' "/proc/$PID/maps")" listing
	gdb -nx -batch -ex 'disassemble victim' -ex "x/i $VDSO_FUNCTION" -ex 'x/i pause' -ex 'x/s &constant' snapshot >listing
	expect_match 'End of assembler dump' listing
	expect_match '<\w*clock_getres>:' listing
	expect_match '<pause>:' listing
	expect_match '"a constant"' listing
}

test_symbols_come_from_a_debug_file() {
	cp "$BUILT"/{target,library.so} .
	objcopy --only-keep-debug library.so library.debug
	objcopy --strip-all --add-gnu-debuglink=library.debug library.so
	start_target
	vmlinux-snapshot --pid "$PID" -o with
	rm library.debug
	vmlinux-snapshot --pid "$PID" -o without
	nm with >symbols
	expect_match ' library_secret$' symbols
	expect_no_match library_secret <(nm without)
}

test_a_function_that_node_compiled() {
	start node --perf-basic-prof -e 'function hot(n) { return n * 12345 % 7 }
		for (let i = 0; i < 1e5; i++) hot(i); console.log("ready"); setInterval(hot, 1e6)'
	expect_process 0
	expect_match '^unchecked JIT .* has no file' sites
	expect_status 0 vmlinux-snapshot --pid "$PID" -o snapshot
	read -r address name < <(nm snapshot | sed -nE 's/^(\w+) . (.*[*^]hot .*)/\1 \2/p' | tail -n 1)
	objdump "--disassemble=$name" snapshot >listing
	expect_match "^$address <.*hot " listing
	expect_match '0x3039' listing # 12345
	gdb -nx -batch -ex "disassemble '$name'" snapshot >listing
	expect_match "0x$address <\+0>" listing
}

test_foreign_changes_are_unexplained() {
	start_target hook
	expect_process 1
	expect_match '^target victim unexplained' sites
	expect_status 1 verify-vmlinux --pid "$PID" --at victim
	expect_match 'modified, unexplained' stdout
	expect_status 1 verify-vmlinux --pid "$PID" --diff victim
	expect_match '^\+.*(e9 11 cc 33 44 +jmp|a0 00 20 14 +b )' stdout
	start_target trap
	expect_process 1
	expect_match 'victim unexplained .*no debugger or uprobe' sites
	start_target rodata
	expect_process 1
	expect_match '^target constant unexplained' sites
	start_target swap
	expect_process 1
	expect_match 'library_function unexplained .*other memory is mapped over the file' sites
}

# Its one page of headers and code goes, so only its variables are mapped from the file.
test_a_library_whose_code_is_all_swapped() {
	cp "$BUILT/target" .
	cp "$BUILT/two-segments.so" library.so
	start_target
	expect_process 0 --strict
	start_target swap
	expect_process 1
	expect_match 'library_function unexplained .*other memory is mapped over the file' sites
}

test_a_debuggers_breakpoint() {
	start_target
	target=$PID
	start gdb -nx -batch -ex 'set breakpoint always-inserted on' -ex "attach $PID" \
		-ex 'break victim' -ex 'shell echo ready; sleep 1000' ./target
	PID=$target expect_process 0
	expect_match '^target victim breakpoint form traced by gdb' sites
}

# The file offset of a symbol of the library, whose addresses are its offsets.
probe_place() {
	echo "$PWD/library.so:0x$(nm library.so | awk -v name="$1" '$3 == name { print $1 }')"
}

test_uprobes_and_usdt() {
	chmod 755 .
	cp "$BUILT"/{target,library.so} .
	start as_nobody ./target
	printf '%s\n' "p:entry $(probe_place library_function)" "p:marker $(probe_place usdt_place)" \
		>"$TRACING/uprobe_events"
	echo 1 >"$TRACING/events/uprobes/enable"
	expect_process 0
	expect_match '^library.so library_function uprobe state uprobes/entry' sites
	expect_match ' uprobe state USDT test:marker, uprobes/marker' sites
	AS=run_as_nobody expect_process 2
	expect_match 'Use sudo to confirm' stderr
	echo 0 >"$TRACING/events/uprobes/enable"
	expect_process 0
	expect_no_match uprobe sites
}

# The kernel optimises a probe when it is first hit, if it knows how for that NOP.
test_uprobes_on_nops() {
	[[ $DEB_ARCH == amd64 ]] || skip "only x86 optimises uprobes"
	cp "$BUILT/library.so" .
	start "$BUILT/restless" run-nops ./library.so
	# Older kernels refuse to probe the long NOP, for its segment prefix.
	nops=(short)
	! printf '%s\n' 7.3 "$(uname -r)" | sort -CV || nops+=(long)
	for nop in "${nops[@]}"; do echo "p:$nop $(probe_place "${nop}_nop")"; done >"$TRACING/uprobe_events"
	for _ in first again; do
		echo >"$TRACING/trace"
		echo 1 >"$TRACING/events/uprobes/enable"
		wait_until awk "/ ${nops[-1]}: / { hits++ } END { exit hits < 2 }" "$TRACING/trace"
		expect_process 0
		for nop in "${nops[@]}"; do expect_match " uprobe state uprobes/$nop" sites; done
		echo 0 >"$TRACING/events/uprobes/enable"
		expect_process 0
	done
	: >"$TRACING/uprobe_events"
	expect_process 0
	[[ ${nops[-1]} == long ]] || return 0
	expect_match ' uprobe form removed; its call remains' sites
	# The same bytes, but the call leads one byte into the trampoline.
	expect_status 0 gdb -nx -batch -p "$PID" -ex 'set *((char *)&long_nop + 6) += 1'
	expect_process 1
}

test_a_uprobe_of_bpftrace() {
	start_target
	target=$PID
	start bpftrace -e "uprobe:$PWD/library.so:library_function { } i:ms:100 { printf(\"ready\\n\") }" -B none
	PID=$target expect_process 0
	expect_match '^library.so library_function uprobe state BPF program [1-9]' sites
}

# attach_uprobe FILE SYMBOL [PID]: by a descriptor, so that no path leads to the file.
attach_uprobe() {
	local target=$PID
	start attach-uprobe "$1" "0x$(nm "$1" | awk -v name="$2" '$3 == name { print $1 }')" "${3:--1}"
	PID=$target
}

test_a_uprobe_belongs_to_an_inode() {
	local folder
	mkdir tmpfs layers overlay
	mount -t tmpfs tmpfs tmpfs
	mount -t tmpfs tmpfs layers
	mkdir layers/{lower,upper,work}
	cp "$BUILT"/{target,library.so} layers/lower
	mount -t overlay -o lowerdir=layers/lower,upperdir=layers/upper,workdir=layers/work overlay overlay
	for folder in tmpfs overlay; do
		cd "$folder"
		start_target
		attach_uprobe library.so library_function "$PID"
		echo "p:$folder $(probe_place usdt_place)" >>"$TRACING/uprobe_events"
		echo 1 >"$TRACING/events/uprobes/$folder/enable"
		cp "$BUILT/upgraded.so" new && mv new library.so
		expect_process 0
		expect_equal 2 "$(grep -c '^library.so .* uprobe state ' sites)" "uprobes on $folder"
		echo 0 >"$TRACING/events/uprobes/$folder/enable"
		cd ..
	done
	: >"$TRACING/uprobe_events"
	umount -l tmpfs overlay layers
}

test_a_uprobe_on_another_file_or_one_that_is_off_excuses_no_trap() {
	mount -t tmpfs tmpfs . && cd "$PWD"
	start_target trap
	cp -p target twin
	attach_uprobe twin victim
	echo "p:off $PWD/target:0x$(nm target | awk '$3 == "victim" { print $1 }')" >"$TRACING/uprobe_events"
	expect_process 1
	expect_match 'victim unexplained .*no debugger or uprobe' sites
	: >"$TRACING/uprobe_events"
	umount -l .
}

test_the_vdso_is_compared_without_the_kernels_image() {
	local vdso
	start_target
	expect_process 0 --strict --root .
	vdso=$(awk -F - '/\[vdso\]/ { print $1 }' "/proc/$PID/maps")
	expect_status 0 gdb -nx -batch -p "$PID" -ex "set *(char *)(0x$vdso + 0x900) += 1"
	expect_process 1 --root .
	expect_match '^vdso .* unexplained' sites
}

test_text_relocations() {
	cp "$BUILT/target" .
	cp "$BUILT/text-relocations.so" library.so
	start_target
	expect_process 0 --strict
	expect_match '^library.so library_secret text-reloc form library_variable in library.so' sites
	start_target swap
	expect_process 1
}

test_a_library_that_was_upgraded_or_deleted() {
	chmod 755 .
	cp "$BUILT"/{target,library.so} .
	start as_nobody ./target
	cp "$BUILT/upgraded.so" new && mv new library.so
	for _ in upgraded deleted; do
		expect_process 0 --strict
		AS=run_as_nobody expect_process 2
		expect_match 'unchecked .*library.so was deleted or replaced .*root can reach' sites
		rm -f library.so
	done
}

test_another_mount_namespace() {
	mkdir inside
	cp "$BUILT/target" inside
	cp "$BUILT/upgraded.so" inside/library.so
	start unshare -m sh -c "mount -t tmpfs tmpfs inside && cd inside &&
		cp '$BUILT/target' '$BUILT/library.so' . && exec ./target hook"
	expect_process 1
	expect_equal 'target victim' "$(grep -v ^vdso sites | cut -d ' ' -f 1,2)"
}

test_a_malformed_jit_map() {
	start_target jit
	code=$(cut -d ' ' -f 2 said)
	printf '%s 3 older\nnonsense\n\xff\n%s 3 my \e[2Jcode\r\n%s 3 unfinished' "$code"{,,} >"/tmp/perf-$PID.map"
	expect_status 0 vmlinux-snapshot --pid "$PID" -o snapshot
	expect_match 'ignoring line 2 and 1 more' stderr
	expect_status 2 verify-vmlinux --pid "$PID" --at "$code"
	expect_match 'my \\x1b\[2Jcode.*not checked' stdout
	rm "/tmp/perf-$PID.map"
	mkfifo "/tmp/perf-$PID.map"
	expect_status 0 vmlinux-snapshot --pid "$PID" -o snapshot
	expect_match 'not a plain file' stderr
}

test_a_process_whose_first_thread_has_ended() {
	start_target thread
	wait_until grep -q zombie "/proc/$PID/status"
	expect_process 0 --strict
}

# expect_refusal REGEX PID
expect_refusal() {
	expect_status 2 ${AS:+"$AS"} verify-vmlinux --pid "$2"
	expect_match "$1" stderr
	expect_status 2 ${AS:+"$AS"} vmlinux-snapshot --pid "$2" -o snapshot
	expect_match "$1" stderr
	[[ ! -e snapshot ]]
}

test_what_cannot_be_read_says_why() {
	expect_refusal 'is a kernel thread' 2
	expect_refusal 'there is no process' 4000000
	expect_refusal 'not a process ID' 12x
	AS=run_as_nobody expect_refusal 'no permission' 1
	start "$BUILT/32-bit"
	expect_refusal 'is a 32-bit program' "$PID"
}

echo 2 >/proc/sys/kernel/randomize_va_space
run_tests
