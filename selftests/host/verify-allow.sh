#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# --list hooks, --list modules, --learn and --allow, on saved files.
# run: quick 6.12
# shellcheck source=../ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=../sample.sh
. "$(dirname "$0")/../sample.sh"
use_sample usual

report() {
	check "$SAMPLE/snapshot" "$@"
}

test_hooks_are_listed_and_named_in_a_diff() {
	expect_status 0 report --list hooks vfs_link kmalloc vp_livepatch security_inode_mknod
	expect_match '^vfs_link +kprobe +kprobe_dispatcher +- +tracefs events/kprobes/p_vfs_link_0$' stdout
	expect_match '^kmalloc +tracepoint +\S+ +- +tracefs events/kmem/kmalloc$' stdout
	expect_match '^version_proc_show +livepatch +patched_version \[vp_livepatch\] +- +module vp_livepatch$' stdout
	expect_match '^security_inode_mknod +fentry +bpf prog [0-9]+ +[0-9a-f]{16} +vmlinux-snapsho\[[0-9]+\]$' stdout
	expect_no_match 'kfree|vfs_unlink' stdout
	expect_status 0 report --diff version_proc_show
	expect_match '^ hook: livepatch, patched_version \[vp_livepatch\], module vp_livepatch$' stdout
	expect_status 0 report --diff --json --only jump-label kmem_cache_free
	expect_schema verify-vmlinux
	expect_jq '["tracefs events/kmem/kmem_cache_free"]' '[.sites[].hooks[]?.owner] | unique'
}

test_a_learnt_list_passes_and_each_missing_rule_is_named() {
	report --learn >list
	expect_status 0 report --allow list
	expect_match '^allowed: [0-9]+ hooks and 3 foreign modules, by list$' stdout
	expect_match '^hooks: [0-9]+ attached; modules: 3 out of tree, 3 unsigned' stdout
	grep -E '^(module vp_sample|hook (kprobe|fentry|ftrace tcp_abort) )' list >dropped
	grep -vFxf dropped list >shorter
	expect_status 3 report --allow - <shorter
	sed -n 's/^not allowed: //p' stdout >pasted
	sed 's/  #.*//' pasted | sort | diff <(sed -E 's/^(module \S+) \w{12}$/\1/' dropped | sort) -
	cat shorter pasted >mended
	expect_status 0 report --allow mended
}

test_a_folder_of_lists_counts_without_its_leftovers() {
	mkdir rules
	report --learn >list
	grep ^module list >rules/modules
	grep ^hook list | tee rules/{hooks~,hooks.dpkg-old,.hooks.swp} >hooks
	expect_status 3 report --allow rules
	expect_status 0 report --allow rules --allow hooks
	mv hooks rules
	expect_status 0 report --allow rules/
	echo 'hook kprob * * *' >rules/typo
	expect_status 2 report --allow rules
	expect_match 'rules/typo, line 1: ' stderr
}

test_a_learnt_list_holds_a_module_to_its_build() {
	report --learn | sed -E 's/^(module vp_sample) \w{12}$/\1 000000000000/' >list
	expect_status 3 report --allow list
	expect_match '^not allowed: module vp_sample ' stdout
}

address() {
	awk -v name="$1" '$3 == name { print "0x" $1; exit }' "$SAMPLE/kallsyms"
}

# jump FILE FROM TO [MORE-BYTES]
jump() {
	cp "$SAMPLE/snapshot" "$1"
	python3 "$TOP/selftests/host/live_file.py" "$1" poke "$(printf %#x "$2")" \
		"e9$(printf %08x $((($3 - $2 - 5) & 0xffffffff)) | fold -w2 | tac | tr -d '\n')${4:-}"
}

test_a_rule_accepts_a_jump_into_a_module_and_nothing_else() {
	local from=$(($(address vfs_rmdir) + 32)) to rule='patch vfs_rmdir module:vp_sample' file
	to=$(address vp_sample_work)
	jump patched "$from" "$to"
	expect_status 1 check patched
	expect_match "the rule for --allow is: $rule\$" stdout
	expect_match '^context: the kernel is tainted OEK; the last module unloaded: ' stdout
	expect_status 1 check patched --learn
	expect_match "^# $rule\$" stdout
	mv stdout list
	expect_status 1 check patched --allow list
	printf '%s\n' 'patch vfs_read module:*' 'patch * module:loop' 'code *' >>list
	expect_status 1 check patched --allow list
	echo 'patch * module:vp-s*' >>list
	expect_status 0 check patched --allow list --metrics-file metrics
	expect_match '^OK: every changed byte is explained, or accepted by the allow-list' stdout
	expect_match "^accepted: $rule  # at vfs_rmdir\+0x20" stdout
	expect_match '^vmlinux_accepted 1$' metrics
	expect_status 0 check patched --allow list --json
	expect_schema verify-vmlinux
	expect_jq "$rule" '.accepted[].rule'
	jump longer "$from" "$to" 0f0b0f0b
	jump inside "$from" $((to + 9))
	jump kernel "$from" "$(address vfs_read)"
	for file in longer inside kernel; do
		expect_status 1 check "$file" --allow list
	done
}

test_a_rule_accepts_one_build_without_its_file() {
	local rule
	without() {
		verify-vmlinux --live "$SAMPLE/snapshot" --vmlinux "$VMLINUZ" \
			--module-dir "$KERNEL_ROOT/lib/modules/$RELEASE" --module-dir some "$@"
	}
	install -D -t some "$TOP/build/$KERNEL"/{*/vmlinux_proc.ko,test-modules/vp_livepatch.ko}
	report --learn >list
	expect_status 2 without --allow list
	rule=$(sed -n 's/.*the rule for --allow is: //p' stdout)
	expect_match '^unchecked vp_sample [0-9a-f]{12}$' <(echo "$rule")
	echo 'unchecked vp_sample 000000000000' >>list
	expect_status 2 without --allow list
	echo "$rule" >>list
	expect_status 0 without --allow list
	expect_match "^accepted: $rule " stdout
	expect_match '^unchecked: module vp_sample' stdout
	expect_status 2 without --allow list --strict
}

test_a_snapshot_has_no_log() {
	expect_status 2 report --dmesg
	expect_match 'only in a memory dump' stderr
}

test_json() {
	echo 'hook * * * tracefs:*' >list
	expect_status 3 report --allow list --list hooks --json
	expect_schema verify-vmlinux
	expect_jq 'fentry livepatch' '[.not_allowed[].hook | select(. and .owner != "kernel").kind] | sort | join(" ")'
	expect_jq 'vmlinux_proc vp_livepatch vp_sample' '[.not_allowed[].module | values] | sort | join(" ")'
}

test_the_manuals_rules_are_sound() {
	sed -n '/^# hook KIND/,/^module zfs/p' "$TOP/docs/hooks.md" >list
	expect_match '^module zfs' list
	expect_status 3 report --allow list
}

test_no_pass_without_a_record_of_the_hooks() {
	printf 'hook * * * *\nmodule *\n' >list
	expect_status 2 check "$SAMPLE/copy" --allow list
	expect_match 'cannot apply the allow-list: .*as root' stderr
	expect_no_match '^allowed' stdout
	expect_status 2 check "$SAMPLE/copy" --learn
	expect_no_match . stdout
	expect_status 2 check "$SAMPLE/copy" --list hooks
}

test_unexplained_wins_over_not_allowed() {
	cp "$SAMPLE/snapshot" changed
	python3 "$TOP/selftests/host/live_file.py" changed poke \
		"$(awk '$3 == "linux_banner" { print "0x" $1 }' "$SAMPLE/kallsyms")" 00
	expect_status 1 check changed --allow /dev/null
	expect_match '^not allowed: module vp_sample' stdout
	expect_status 1 check changed --learn
}

test_mistakes() {
	local options
	printf '# mine\nmodule a\nhook kprob * * *\n' >list
	expect_status 2 report --allow list
	expect_match "list, line 3: there is no kind of hook 'kprob'" stderr
	expect_status 2 report --allow /dev/zero
	expect_match 'over 16 MiB' stderr
	for options in '--allow missing' '--allow /dev/null --allow missing' '--allow /dev/null vfs_read' \
		'--learn --json'; do
		# shellcheck disable=SC2086
		expect_status 2 report $options
		expect_match allow stderr
	done
}

test_modules_have_their_taint_signer_and_package() {
	local loop id
	loop=$(modinfo -b "$KERNEL_ROOT" -k "$RELEASE" -n loop)
	xz -dcf "$loop" >unpacked
	id=$(readelf -nW unpacked | sed -n 's/.*Build ID: //p')
	install -Dm644 "$loop" "root/lib/modules/$RELEASE/${loop##*/}"
	mkdir -p root/var/lib/dpkg/{info,updates}
	printf '%s\n' 'Package: some-kernel' 'Status: install ok installed' 'Version: 1' \
		'Architecture: all' 'Maintainer: -' 'Description: -' >root/var/lib/dpkg/status
	echo "/usr/lib/modules/$RELEASE/${loop##*/}" >root/var/lib/dpkg/info/some-kernel.list
	expect_status 2 verify-vmlinux --live "$SAMPLE/snapshot" --root root --vmlinux "$VMLINUZ" \
		--list modules --json
	expect_schema verify-vmlinux
	expect_jq "|$(modinfo -F signer "$loop")|some-kernel|$id|true" \
		'.modules[] | select(.name == "loop") | "\(.taint)|\(.signer)|\(.package)|\(.build_id)|\(.checked)"'
	expect_jq '["OEK",null,null,false]' \
		'.modules[] | select(.name == "vp_livepatch") | [.taint, .file, .package, .checked]'
}

run_tests
