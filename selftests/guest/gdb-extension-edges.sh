#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The gdb extension: ways to start it, modules, DWARF, and what it leaves alone.
# run: all @ends
# shellcheck source=../gdb.sh disable=SC2016
. "$(dirname "$0")/../gdb.sh"

expect_relocated() {
	"$@" -batch -ex 'print/x &kmem_cache_free' >out 2>&1
	expect_match "= $(address_of kmem_cache_free)$" out
	expect_equal 1 "$(grep -c '^Live kernel' out)" "banners in: $(<out)"
}

test_works_with_x_installed_or_not() {
	expect_relocated gdb -nx $SLIM_VMLINUX /proc/vmlinux -x "$EXTENSION"
	expect_relocated gdb -x "$EXTENSION" $SLIM_VMLINUX /proc/vmlinux
}

test_takes_other_spellings_and_paths() {
	ln $SLIM_VMLINUX '/run/my "kernel"'
	ln -s /proc/vmlinux.core link
	expect_relocated gdb --core=link -se '/run/my "kernel"'
}

test_needs_no_vmlinux() {
	expect_relocated gdb -c /proc/vmlinux
}

test_another_kernels_image_is_not_believed() {
	expect_relocated gdb /bin/true /proc/vmlinux
	expect_match 'not the image of the running kernel' out
}

test_a_refused_reader_gets_no_bytes_from_disk() {
	AS=(setpriv --reuid 1001 --regid 1001 --clear-groups)
	debug 'x/i kmem_cache_free'
	expect_match 'cannot read the live kernel.*Permission denied' out
	expect_match 'Cannot access memory' out
}

test_other_uses_of_gdb_are_untouched() {
	local words
	gdb --help >help
	expect_match "system-wide init files:.*$INSTALLED" help
	local look=(-batch -ex 'info target' -ex 'show confirm' -ex 'show code-cache'
		-ex 'apropos vmlinux' -ex 'python import sys; print(dir(), sys.path)')
	for words in '' '/bin/true' '--args /bin/cat /proc/vmlinux' '-d /proc /bin/true' \
		'/proc/vmlinux.exec' '/bin/true -ex /proc/vmlinux'; do
		# shellcheck disable=SC2086
		gdb -nx "${look[@]}" $words -ex 'echo done\n' >without 2>&1
		# shellcheck disable=SC2086
		gdb "${look[@]}" $words -ex 'echo done\n' >with 2>&1
		expect_match "^\[.*'__name__'.*\] \['/usr/share/gdb/python'" without
		diff without with
	done
}

test_nothing_is_written_or_left_behind() {
	mkdir scratch
	TMPDIR=$PWD/scratch debug 'set *(char *)&jiffies_64 = 0' continue 'x/s &init_uts_ns'
	expect_match 'Writing to memory is not allowed' out
	expect_match '"Linux"' out
	expect_equal '' "$(ls scratch)"
	wait_until sh -c '! pgrep -x -r R,S,D gdb'
}

test_modules_come_and_go() {
	debug "shell insmod $TEST_MODULES/vp_recurse.ko" vmlinux-modules 'x/i vp_recurse_descend' \
		'shell rmmod vp_recurse' 'echo gone\n' 'x/i vp_recurse_descend' \
		vmlinux-modules 'x/i vp_recurse_descend'
	expect_match ' vp_recurse +\(kallsyms\)' out
	expect_match '<vp_recurse_descend>:.(nop|endbr|mov.x9|bti)' out
	sed -n '/^gone/,$p' out >later
	expect_match 'Cannot access memory' later
	expect_match 'No symbol' later
}

test_the_prompt_follows_modules_by_itself() {
	printf '%s\n' "shell insmod $TEST_MODULES/vp_recurse.ko" 'x/i vp_recurse_descend' |
		gdb -q $SLIM_VMLINUX /proc/vmlinux >out 2>&1
	rmmod vp_recurse
	expect_match '<vp_recurse_descend>:.(nop|endbr|mov.x9|bti)' out
}

test_a_modules_file_gives_types_lines_and_variables() {
	mkdir -p '/run/my modules'/{good,bad}
	xz -c "$TEST_MODULES/vp_sample.ko" >'/run/my modules/good/vp_sample.ko.xz'
	cp "$TEST_MODULES/vp_recurse.ko" '/run/my modules/bad/vp_sample.ko'
	local look=('vmlinux-modules "/run/my modules/bad" "/run/my modules/good"'
		'print/x &vp_sample_variable' 'print/x &vp_sample_sealed' 'print vp_sample_variable'
		'print vp_sample_constant' 'info line vp_sample_work')
	debug "${look[@]}"
	expect_match 'not using .*bad.*build ID' out
	expect_match '"vp_sample: writable bytes"' out
	expect_match "^Line [0-9]+ of .* $(first_line_of vp_sample_work)" out
	AS=("${READER[@]}")
	debug "${look[@]}"
	expect_match "= $(address_of vp_sample_variable)$" out
	expect_match "= $(address_of vp_sample_sealed)$" out
	expect_match '"vp_sample: constant bytes"' out
	expect_match 'Cannot access memory' out
	expect_no_match 'writable bytes' out
}

test_dwarf_names_pointers_and_follows_them() {
	modprobe loop
	VMLINUX=$DEBUG_VMLINUX debug 'print sys_call_table[0]' 'print init_task.comm' \
		'print kthreadd_task->comm' 'info line lo_ioctl' \
		'print loop_misc.name' 'info line kmem_cache_free' vmlinux-modules
	cat out
	expect_match "$(address_of "$FIRST_CALL") <$FIRST_CALL>" out
	expect_match '"swapper/0' out
	expect_match '"kthreadd' out
	expect_match 'loop.c" starts at' out
	expect_match '"loop-control"' out
	expect_match "$(first_line_of kmem_cache_free)" out
}

# Only root can ask sysfs, so a reader's addresses come from our copy of the loader's rules.
test_a_reader_finds_every_section_of_a_module() {
	AS=("${READER[@]}")
	debug "vmlinux-modules $TEST_MODULES" 'maint info sections -all-objects' 'print/a 0' 'print/a 8'
	sed -nE '/^Object file.*vp_sample/,/^Object file/ s/.* (0xffff\w+)->.*: (\S+) ALLOC.*/\2 \1/p' out |
		sort >placed
	expect_match '^\.gnu\.linkonce\.this_module ' placed
	while read -r name address; do
		[[ ! -e /sys/module/vp_sample/sections/$name ]] ||
			expect_equal "$(<"/sys/module/vp_sample/sections/$name")" "$address" "$name"
	done <placed
	expect_match '^\$1 = 0x0$' out
	expect_match '^\$2 = 0x8$' out
}

test_patches_lists_a_functions_sites() {
	local mechanism=ftrace
	# In Clang's vmlinux, the ftrace site is a NOP already.
	! grep -q '^CONFIG_CC_IS_CLANG=y' "/boot/config-$(uname -r)" || mechanism=alternative
	debug 'vmlinux-patches kmem_cache_free' vmlinux-patches 'vmlinux-patches "; touch ran"' \
		'vmlinux-patches --at kmem_cache_free'
	expect_match "^@@ kmem_cache_free\S* @@ $mechanism:" out
	expect_equal "$(verify-vmlinux --diff kmem_cache_free | grep ^@@)" "$(grep ^@@ out)" sites
	expect_match "^$(address_of kmem_cache_free) kmem_cache_free: (not )?modified" out
	expect_match '^Usage: vmlinux-patches' out
	expect_match "matches '; touch ran'" out
	[[ ! -e ran ]] || fail "a name ran as a command"
}

test_disassembly_marks_follow_a_key_in_a_module() {
	echo 0 >"$FLIP"
	debug "vmlinux-modules $TEST_MODULES" 'pipe vmlinux-disassemble vp_sample_work | cat >off' \
		"shell echo 1 >$FLIP" 'pipe vmlinux-disassemble vp_sample_work | cat >on'
	if grep -q '^CONFIG_FTRACE_MCOUNT_USE_OBJTOOL=y' "/boot/config-$(uname -r)"; then
		# objtool has put the no-op in the file, so the kernel had nothing to patch.
		expect_match '^   0x\w+ <\+[04]>:.nopl' off
		expect_no_match '\| ftrace' off
	elif [[ $DEB_ARCH != arm64 ]] || grep -q "$(address_of vp_sample_work) <" off; then
		# GCC's DWARF for arm64 can start a function behind its ftrace site, and gdb follows that.
		expect_match '^ +\| ftrace: off' off
	fi
	expect_no_match ' is on$' off
	grep -B 1 -A 1 '| jump-label: .* is on$' on >marked
	expect_match '^ \* 0x\w+ <\+[0-9]+>:.(jmp|b)\s' marked
	expect_match '^ +\| on disk: (nop|xchg)' marked
}

# Last, since it unloads the module.
test_patches_needs_no_module() {
	grep -q '^CONFIG_DEBUG_INFO_BTF=y' "/boot/config-$(uname -r)" || skip 'no BTF'
	verify-vmlinux --diff kmem_cache_free | grep ^@@ >sites
	rmmod vmlinux_proc
	for core in /proc/kcore /proc/vmlinux; do
		gdb -batch $SLIM_VMLINUX $core -ex 'vmlinux-patches kmem_cache_free' >out 2>&1
		expect_match '^\+\+\+ /proc/kcore' out
		grep ^@@ out | cmp - sites
	done
}

set_up
run_tests
