#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# What verify-vmlinux prints: summary, --diff, filters, --at, --json and source lines.
# run: quick 6.1
# run: all 6.12
# shellcheck source=../ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=../sample.sh
. "$(dirname "$0")/../sample.sh"
use_sample usual

report() {
	check "$SAMPLE/snapshot" "$@"
}

edit() {
	python3 "$TOP/selftests/host/live_file.py" "$@"
}

address_of() {
	awk -v name="$1" '$3 == name { print "0x" $1; exit }' "$SAMPLE/kallsyms"
}

# The address of a function's first site of one mechanism.
site_of() {
	report --json --diff --only "$2" "$1" | jq -r '.sites[0].address'
}

test_summary_fits_one_screen() {
	report >summary
	(($(wc -l <summary) <= 23))
	expect_match '^ftrace +[0-9]{5} +[0-9]{6} +0 ' summary
	expect_match '^unexplained +0 +0$' summary
	expect_match '^ro_after_init: [0-9]+ bytes' summary
	expect_match '^Also checked: the owners of [0-9]{8} executable bytes, and [0-9]{5} function pointers\. Left out' summary
}

test_diff_shows_instructions_before_and_after() {
	report --diff kmem_cache_free >listing
	expect_match "^--- $(printf %s "$KERNEL_ROOT" | tr -c '[:alnum:]/' .)" listing
	grep -A2 -E '^@@ kmem_cache_free(\+0x4)? @@ ftrace: off$' listing >hunk
	expect_match '^-[0-9a-f]{16}:  e8( ..){4} +call .* <__fentry__>$' hunk
	expect_match '^\+[0-9a-f]{16}:  0f 1f 44 00 00 +nop' hunk
	expect_match '^@@ kmem_cache_free\+0x\w+ @@ jump-label: tracepoint kmem_cache_free is on$' listing
	expect_no_match '@@ relocation' listing
	report --diff --only relocation kmem_cache_free >listing
	expect_match '@@ relocation: KASLR' listing
	expect_no_match '@@ ftrace' listing
}

test_filters() {
	names() { report --json --diff "${@:2}" | jq -r "[.sites[].$1] | unique | join(\" \")"; }
	expect_equal 'vfs_read vfs_write' "$(names symbol vfs_read vfs_write)"
	expect_equal 'vfs_rename vfs_rmdir' "$(names symbol 'vfs_r?[dn]??' 'vfs_ren*')"
	expect_equal 'loop vp_sample' "$(names module vp-sample loop)"
	expect_equal 'jump-label kprobe' "$(names mechanism --only kprobe,jump-label)"
	for mistake in no_such_function start_kernel jiffies --only=ftraec --frobnicate --module-dir=missing; do
		expect_status 2 report "$mistake"
		expect_match "${mistake#--*=}|--help" stderr
	done
}

test_only_never_hides_the_unexplained() {
	cp "$SAMPLE/snapshot" planted
	edit planted poke $(($(address_of vfs_write) + 33)) f4f4
	expect_status 1 check planted --only ftrace
	expect_match '^unexplained: 0x\w+ vfs_write\+0x2' stdout
	expect_status 1 check planted --at vfs_write+33
	expect_match 'modified, unexplained' stdout
	expect_status 0 check planted vfs_read
}

test_what_is_named_must_have_been_compared() {
	bare() { verify-vmlinux --live "$SAMPLE/copy" --vmlinux "$VMLINUZ" "$@"; }
	expect_status 2 bare
	expect_match '^unchecked: module loop: ' stdout
	expect_status 0 bare vmlinux
	for name in loop lo_ioctl 'lo_ioc*' loop:lo_ioctl; do
		expect_status 2 bare vfs_read "$name"
		expect_match '^unexplained +0 +0 .*incomplete' stdout
		expect_match "^verify-vmlinux: 'lo\w+' was not compared: .*--module-dir" stderr
	done
	expect_status 2 bare --at - <<<$'vfs_read\nlo_ioctl'
}

test_unread_bytes_forbid_a_pass_whatever_is_named() {
	objcopy -R .rodata..2 -R .text.loop "$SAMPLE/snapshot" cut 2>/dev/null
	expect_status 2 check cut --at vfs_read
	expect_match '^unchecked: .*could not be read' stdout
	expect_status 2 check cut --json vfs_read
	expect_schema verify-vmlinux stdout
	jq -e '.incomplete and any(.unchecked[]; .failed)' stdout >/dev/null
	expect_status 2 check cut vfs_read
	expect_match '^unchecked: .*could not be read' stdout
	expect_equal 1 "$(wc -l <stderr)" 'lines on standard error'
	read -r compared loaded < <(sed -nE 's/.*and ([0-9]+) of its ([0-9]+) modules/\1 \2/p' stdout)
	expect_equal $((loaded - 1)) "$compared" 'modules compared'
	edit cut poke $(($(address_of vfs_write) + 33)) f4f4
	expect_status 1 check cut
}

# on_terminal FILE OPTION...: checks that file, with a terminal as the output.
on_terminal() {
	printf '%q ' verify-vmlinux "${DISK[@]}" --live "$@" >run
	TERM=dumb script -qec 'bash run' /dev/null </dev/null | tr -d '\r'
}

test_verdict_comes_first() {
	expect_status 0 report
	expect_match "^OK: .* explained in Linux ${RELEASE//+/.} and [0-9]+ modules, in the snapshot " <(head -n 1 stdout)
	expect_equal 1 "$(grep -c unexplained stdout)" 'lines that a script greps for'
	expect_status 2 verify-vmlinux --live "$SAMPLE/copy" --vmlinux "$VMLINUZ"
	expect_match "^Left out: variables, $(grep -c '^unchecked: module' stdout) modules" stdout
	expect_match '^INCOMPLETE: ' <(head -n 1 stdout)
	cp "$SAMPLE/snapshot" planted
	edit planted poke $(($(address_of vfs_write) + 33)) f4f4
	expect_status 1 check planted
	expect_match '^FAILED: .* 1 place in ' <(head -n 1 stdout)
}

test_terminal_gets_the_urgent_first_in_a_pager() {
	cp "$SAMPLE/snapshot" planted
	edit planted poke $(($(address_of vfs_write) + 33)) f4f4
	PAGER='cat >paged' expect_status 1 on_terminal planted --diff 'vfs_*'
	expect_equal '' "$(<stdout)"
	expect_match '^FAILED: ' <(head -n 1 paged)
	expect_equal 'alarm hook routine' "$(awk '!/^@@/ { next } /@@ unexplained/ { print "alarm"; next }
		/@@ (kprobe|bpf|livepatch|ftrace)/ && !/: off$/ { print "hook"; next } { print "routine" }' paged | uniq | xargs)"
	expect_status 1 check planted --diff 'vfs_*'
	cmp stdout paged
	PAGER=false expect_status 1 on_terminal planted --diff --no-pager 'vfs_*'
	cmp stdout paged
}

test_leaving_the_pager_keeps_the_status() {
	PAGER='head -n 1' expect_status 0 on_terminal "$SAMPLE/snapshot" --diff
	expect_equal 1 "$(wc -l <stdout)" lines
	PAGER=no-such-pager expect_status 2 on_terminal "$SAMPLE/snapshot" --diff vfs_read
	expect_match "cannot run the pager 'no-such-pager'.*--no-pager" stdout
}

test_piped_json_is_one_line() {
	expect_equal 1 "$(report --json --diff 'vfs_*' | wc -l)"
	expect_equal 1 "$(report --json --list keys | wc -l)"
	expect_equal 1 "$(report --json --at vfs_read --at vfs_write | wc -l)"
}

test_colour_on_request() {
	for option in --color --color=always '--color always'; do
		# shellcheck disable=SC2086
		expect_status 0 report $option vfs_read
		expect_match $'^\e\\[32mOK: .* named code' stdout
	done
	expect_status 2 report --color=purple
	expect_match 'always, never or auto' stderr
}

test_colour_only_on_a_terminal() {
	printf '%q ' verify-vmlinux "${DISK[@]}" --live "$SAMPLE/snapshot" --no-pager --diff vfs_read >run
	TERM=xterm NO_COLOR='' script -qec 'bash run' /dev/null >coloured
	expect_match $'\e\\[31m-' coloured
	TERM=xterm NO_COLOR=1 script -qec 'bash run' /dev/null >plain
	TERM=xterm bash run >>plain
	expect_no_match $'\e' plain
}

test_closed_pipe_is_quiet_and_a_full_disk_is_not() {
	(trap '' PIPE && report --diff 2>stderr | head -n 1 >stdout) || true
	expect_match '^OK: ' stdout
	expect_equal '' "$(<stderr)"
	status=0
	report 2>stderr >/dev/full || status=$?
	expect_equal 2 "$status"
	expect_match 'No space left' stderr
}

test_at_answers_for_one_address() {
	site=$(site_of kmem_cache_free jump-label)
	expect_status 0 report --at "$site"
	expect_match "^$site kmem_cache_free\+0x\w+: modified, jump-label: tracepoint " stdout
	expect_status 0 report --at "$(printf %#x $(($(site_of vfs_read ftrace) + 5)))"
	expect_match 'vfs_read\+0x.: not modified$' stdout
	expect_status 2 report --at 0x400000 --at vfs_read
	expect_match ': not checked$' stdout
	expect_status 2 report --at - <<<400000
	expect_status 0 report --at - <<<$'400000\nvfs_read'
	expect_status 2 report --at - --strict <<<$'400000\nvfs_read'
	expect_status 2 report --at vfs_read+zz
	expect_match "'zz' is not an offset" stderr
}

test_at_reads_places_as_tools_print_them() {
	site=$(site_of vp_sample_work jump-label)
	offset=$((site - $(address_of vp_sample_work)))
	printf '\xef\xbb\xbf%s\r\n\n# comment\n   %s vp_sample_work\r%s:\nvp_sample_work+%d\nvp_sample_work+%#x/0x50 [vp_sample]' \
		"$site" "${site#0x}" "${site^^}" "$offset" "$offset" >places
	report --json --at - <places >answers
	expect_equal "5 $site jump-label" "$(jq -r '.at[] | "\(.address) \(.mechanism)"' answers | uniq -c | xargs)"
	expect_schema verify-vmlinux answers
	printf '%s\nnonsense\n' "$site" >places
	expect_status 2 report --at - <places
	expect_match "line 2 .*'nonsense'" stderr
}

test_at_takes_a_whole_oops() {
	size=$(sort "$SAMPLE/kallsyms" | grep -A1 ' T vfs_read$' | cut -c -16 | xargs | sed 's/^/-0x/; s/ / + 0x/')
	printf 'Dec 26 08:00:01 web1 kernel: %s\n' 'Call Trace:' "RIP: 0010:vfs_read+0x1a/$(printf %#x $((size)))" \
		"RAX: $(address_of vfs_write | cut -c 3-)" ' ? bpf_prog_0123_x+0x4/0x20' >oops
	expect_status 0 report --json --at - <oops
	expect_schema verify-vmlinux stdout
	expect_equal 'vfs_read 26 null null' "$(jq -r '.at[] | .symbol, .offset' stdout | xargs)"
	expect_equal 'verify-vmlinux: 2 lines held no place.' "$(<stderr)"
	expect_status 2 report --at - <<<'Call Trace:'
	expect_match 'no place' stderr
	printf '\0\0' | cat - oops | report --json --at - 2>/dev/null | jq -e '.at | length == 2' >/dev/null
	expect_status 2 report --at - </dev/zero
	expect_match 'line 1 .* over 16384 bytes' stderr
}

test_at_takes_a_decoded_oops() {
	printf '%s\n' '[ 1.2] RIP: 0010:vfs_mkdir (fs/namei.c:43)' $'   5:*\t41 57   \tpush   %r15\t\t<-- trapping instruction' \
		'[ 1.3]  ? vfs_read (fs/read_write.c:36 (discriminator 2))' '[ 1.4]  lo_ioctl (drivers/block/loop.c:6) loop' >oops
	expect_status 0 report --json --at - <oops
	expect_schema verify-vmlinux stdout
	expect_jq '[["vfs_mkdir",null],["vfs_read",true],["lo_ioctl",null]]' '[.at[] | [.symbol, .stale]]'
	expect_match '3 frames .* without an offset' stderr
	expect_status 0 report --at - <oops
	expect_match '^0x\w+ \? vfs_read: ' stdout
}

test_at_does_not_call_a_relocation_modified() {
	expect_status 0 report --at "$(site_of sys_call_table relocation)"
	expect_match ': not modified$' stdout
}

test_names_as_the_source_has_them() {
	report --diff link_path_walk >listing
	expect_match '^@@ link_path_walk\.part\.0' listing
	report --diff loop:lo_ioctl >listing
	expect_match '^@@ lo_ioctl\S* \[loop\] @@ ftrace' listing
	expect_status 2 report --diff vfs_raed
	expect_match 'Did you mean vfs_read\b' stderr
}

test_json_follows_its_schema() {
	cp "$SAMPLE/copy" planted
	edit planted poke "$(address_of vfs_write)" f4
	expect_status 1 verify-vmlinux --live planted --vmlinux "$VMLINUZ" --json --diff 'vfs_w*' loop
	expect_schema verify-vmlinux stdout
	expect_equal '1 loop' "$(jq -r '"\(.summary.unexplained) \(.unchecked[0].module)"' stdout)"
	jq '.sites[0].address = 1' stdout >wrong
	expect_status 1 expect_schema verify-vmlinux wrong
	expect_status 2 verify-vmlinux --only nothing --json
	expect_schema verify-vmlinux stdout
	expect_match '"error":' stdout
}

test_hostile_names_stay_text() {
	cp "$SAMPLE/copy" planted
	edit planted replace vp_sample $'v\e[2J"\n\xff/'
	check planted >text || true
	expect_match 'module v\\x1b\[2J"\\x0a\\xff/' text
	expect_no_match $'\e' text
	check planted --json >report || true
	expect_equal 'v\x1b[2J"\x0a\xff/' "$(jq -r '.unchecked[0].module' report)"
}

# Line N of this tree's mm/slub.c says "line N".
make_tree() {
	mkdir -p "$1/mm"
	seq -f $'\tline  %g' 10000 >"$1/mm/slub.c"
}

expected_line() {
	addr2line -e "$DEBUG_VMLINUX" "$(printf %#x $(($1 - $(report --json | jq -r .slide))))" | sed 's/.*://; s/ .*//'
}

test_source_lines() {
	site=$(site_of kmem_cache_free ftrace)
	line=$(expected_line "$site")
	report --at "$site" >without
	expect_no_match slub.c without
	ln -s "$DEBUG_VMLINUX" vmlinux
	report --at "$site" >bare
	expect_match "mm/slub.c:$line$" bare
	make_tree 'my tree'
	report -s 'my tree' --diff kmem_cache_free >listing
	expect_match "mm/slub.c:$line: line $line$" listing
	make_tree .
	expect_equal "$line line $line" "$(report --json --at "$site" | jq -r '.at[0] | "\(.line) \(.source)"')"
	printf '# A kernel\nVERSION = 2\nPATCHLEVEL = 6\n' >Makefile
	report --at "$site" | cmp - bare
	report --diff vp_sample_work >module
	expect_match 'vp_sample.c:[0-9]+: .*static_call\(vp_sample_call\)' module
}

# addr2line is the judge, for each call in one function.
test_a_caller_gets_the_line_of_its_call_and_the_inline_chain() {
	local start size address
	read -r start size _ < <(nm -S "$DEBUG_VMLINUX" | grep ' do_mkdirat$')
	size=$(printf %x $((0x$size + 15 & -16))) # as the kernel counts it
	objdump --no-show-raw-insn --disassemble=do_mkdirat "$DEBUG_VMLINUX" |
		awk -F : 'behind && NF > 1 { print $1 } { behind = /\tcall/ }' >returns
	while read -r address; do
		printf '[    1.000000]  do_mkdirat+%#x/%#x\n' $((0x$address - 0x$start)) $((0x$size)) >>trace
		printf '%#x\n' $((0x$address - 1)) >>calls
	done <returns
	addr2line -i -e "$DEBUG_VMLINUX" <calls | sed 's,.*/,,; s/ .*//' >expected
	(($(wc -l <expected) > $(wc -l <calls)))
	ln -s "$DEBUG_VMLINUX" vmlinux
	report --json --at - <trace >stdout
	expect_schema verify-vmlinux
	expect_jq "$(<expected)" '.at[] | ., .inlined[]? | "\(.file | sub(".*/"; "")):\(.line)"'
	report --at - <trace >text
	expect_match '^  \w+\(\) is inlined at \S*fs/namei.c:[0-9]+' text
}

# The module's DWARF is made to name a source file that only the server has.
test_source_lines_from_debuginfod() {
	site=$(site_of kmem_cache_free ftrace)
	module=$TOP/build/$KERNEL/test-modules/vp_sample.ko
	for_kernel=served/buildid/$(report --json | jq -r .build_id)
	for_module=served/buildid/$(readelf -n "$module" | sed -n 's/.*Build ID: //p')
	mkdir -p stripped "$for_kernel" "$for_module/source${module%/*}"
	ln -s "$DEBUG_VMLINUX" "$for_kernel/debuginfo"
	objcopy --strip-debug "$module" stripped/vp_sample.ko
	LC_ALL=C sed 's/vp_sample\.c/vp_served.c/g' "$module" >"$for_module/debuginfo"
	seq -f 'served line %g' 200 >"$for_module/source${module%/*}/vp_served.c"
	python3 -u -m http.server -b 127.0.0.1 -d served 0 >server.log 2>&1 &
	trap 'kill $!' EXIT
	wait_until grep -q port server.log
	export no_proxy=127.0.0.1 DEBUGINFOD_URLS DEBUGINFOD_CACHE_PATH=$PWD/cache
	DEBUGINFOD_URLS=http://127.0.0.1:$(sed -n 's/.* port \([0-9]*\).*/\1/p' server.log)
	report --at "$site" >answer
	expect_match "mm/slub.c:$(expected_line "$site")$" answer
	verify-vmlinux --vmlinux "$VMLINUZ" --module-dir stripped --live "$SAMPLE/snapshot" \
		--diff vp_sample_work >listing
	expect_match 'vp_served.c:([0-9]+): served line \1$' listing
	# It is told nothing of a module whose debug info is our own.
	mkdir private
	LC_ALL=C sed 's/vp_sample\.c/vp_secret.c/g' "$module" >private/vp_sample.ko
	verify-vmlinux --vmlinux "$VMLINUZ" --module-dir private --live "$SAMPLE/snapshot" \
		--diff vp_sample_work >listing
	expect_match 'vp_secret.c:[0-9]+$' listing
	expect_no_match vp_secret server.log
}

run_tests
