#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The installed timer and service, under systemd.
# run: all 6.12
# shellcheck source=../ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=../verify.sh
. "$(dirname "$0")/../verify.sh"

ALLOW=/etc/vmlinux-proc/allow
METRICS=/var/lib/prometheus/node-exporter/vmlinux.prom
STATE=/var/lib/vmlinux-verify
UNITS=/usr/local/lib/systemd/system

# Empty targets stand in for the rest of a boot.
start_systemd() {
	local target
	for target in sysinit basic timers; do
		printf '[Unit]\nDefaultDependencies=no\n' >"$UNITS/$target.target"
	done
	env container=test SYSTEMD_UNIT_PATH="/etc/systemd/system:$UNITS" \
		unshare --pid --fork --mount-proc /usr/lib/systemd/systemd --unit=basic.target \
		--log-target=kmsg --default-standard-output=null >/dev/null 2>&1 &
	wait_until test -S /run/systemd/private
}

# systemctl must see systemd as process 1.
in_systemd() {
	nsenter --target "$(pgrep -ox systemd)" --pid --mount "$@"
}

ctl() {
	in_systemd systemctl "$@"
}

property_is() {
	[[ $(ctl show --value -p "$1" vmlinux-verify.service) == "$2" ]]
}

test_the_timer_is_installed_disabled() {
	tr -d - </proc/sys/kernel/random/uuid >/etc/machine-id
	make -s -C "$TOP" -o tools install-tools
	install -D -t "/lib/modules/$(uname -r)/updates" "$MODULE"
	depmod "$(uname -r)" "/lib/modules/$(uname -r)/updates/vmlinux_proc.ko"
	start_systemd
	expect_status 1 ctl is-enabled vmlinux-verify.timer
	expect_match '^disabled$' stdout
}

test_the_timer_passes_a_sound_kernel_and_loads_nothing() {
	mkdir -p /etc/systemd/system/vmlinux-verify.{timer,service}.d
	printf '[Timer]\nOnActiveSec=0\nRandomizedDelaySec=0\nAccuracySec=1\n' \
		>/etc/systemd/system/vmlinux-verify.timer.d/now.conf
	printf '[Service]\nStandardOutput=truncate:/run/report\n' \
		>/etc/systemd/system/vmlinux-verify.service.d/report.conf
	ctl enable --now vmlinux-verify.timer 2>/dev/null
	wait_until property_is ExecMainCode 1 # it has exited
	property_is Result success || fail "$(cat /run/report)"
	expect_equal 1 "$(wc -l </run/report)" "lines in $(</run/report)"
	expect_match '^OK: .* /proc/kcore' /run/report
	expect_no_match vmlinux_proc /proc/modules
	ctl stop vmlinux-verify.timer
}

test_the_check_outlasts_an_upgrade() {
	in_systemd mount -t tmpfs tmpfs /boot
	in_systemd mount -t tmpfs tmpfs /lib/modules
	ctl start vmlinux-verify.service || fail "$(cat /run/report)"
	expect_match /var/cache/vmlinux-verify/ "$STATE"/report
	expect_no_match '^unchecked: module' "$STATE"/report
	expect_status 0 in_systemd /usr/local/bin/verify-vmlinux
}

test_the_metrics_go_where_the_exporter_reads() {
	[[ ! -e "$METRICS" ]]
	install -d -o 1001 "$(dirname "$METRICS")"
	ctl start vmlinux-verify.service || fail "$(cat /run/report)"
	expect_match ftrace "$STATE"/report
	expect_match '^vmlinux_verdict\{verdict="explained"\} 1$' "$METRICS"
	expect_no_match vmlinux_not_allowed "$METRICS"
	expect_equal 'vmlinux.prom 644' "$(find "$(dirname "$METRICS")" -type f -printf '%f %m')"
}

test_the_allow_list_is_used() {
	mkdir -p "$ALLOW.d"
	verify-vmlinux --learn >"$ALLOW"
	ctl start vmlinux-verify.service || fail "$(cat /run/report)"
	expect_match '^vmlinux_not_allowed 0$' "$METRICS"
	add_probe 'p vfs_link'
	expect_status 1 ctl start vmlinux-verify.service
	remove_probes
	property_is ExecMainStatus 3 || fail "$(cat /run/report)"
	expect_match '^<3>NOT ALLOWED' /run/report
	expect_match '^<4>not allowed: hook kprobe vfs_link' /run/report
	expect_match '^<4>context: the kernel is not tainted; the last module unloaded: ' /run/report
	expect_match '^<4>last clean check: 2[0-9-]+T' /run/report
	expect_match "^vmlinux_not_allowed $(grep -c '^<4>not allowed' /run/report)\$" "$METRICS"
	expect_status 0 verify-vmlinux --list hooks --live "$(sed -n 's/^<4>evidence: //p' /run/report)"
	expect_match '^vfs_link +kprobe' stdout
}

# The finding of the last case is gone again, so each of them can succeed.
test_the_runbooks_commands_work_as_typed() {
	awk '/^```/ { inside = !inside; next } inside' "$TOP/docs/runbook.md" | sed 's/^sudo //' >script
	expect_status 0 in_systemd env -C "$PWD" PATH="/usr/local/bin:$PATH" bash -ex script
	expect_match '^OK: ' stdout
}

test_evidence_is_kept_once_and_its_folder_is_bounded() {
	touch "$STATE"/evidence/199{1..5}.snapshot
	add_probe 'p vfs_link'
	expect_status 1 ctl start vmlinux-verify.service
	expect_match '^<4>evidence' /run/report
	expect_equal 5 "$(find "$STATE"/evidence -type f | wc -l)"
	[[ -e $STATE/evidence/1991.snapshot ]]
	expect_status 1 ctl start vmlinux-verify.service
	expect_no_match '^<4>evidence' /run/report
	sed -n 's/^<4>not allowed: //p' /run/report >"$ALLOW.d/probe"
	ctl start vmlinux-verify.service || fail "$(cat /run/report)"
	remove_probes
}

test_the_watch_is_a_service_that_reloads() {
	expect_status 1 ctl is-enabled vmlinux-watch.service
	mkdir /etc/systemd/system/vmlinux-watch.service.d
	printf '[Service]\nStandardOutput=append:/run/watched\n' >/etc/systemd/system/vmlinux-watch.service.d/log.conf
	ctl daemon-reload
	add_probe 'p vfs_link'
	ctl start vmlinux-watch.service
	wait_until grep -q 'check: all is explained$' /run/watched
	rm "$ALLOW.d/probe"
	ctl reload vmlinux-watch.service
	wait_until grep -q 'check: not allowed: hook kprobe vfs_link' /run/watched
	expect_equal 1 "$(grep -c watching /run/watched)" starts
	ctl stop vmlinux-watch.service
	remove_probes
}

test_a_link_to_a_missing_list_is_no_pass() {
	ln -sf missing "$ALLOW"
	expect_status 1 ctl start vmlinux-verify.service
	rm "$ALLOW"
	ctl reset-failed vmlinux-verify.service
	expect_match '^vmlinux_verdict\{verdict="incomplete"\} 1$' "$METRICS"
}

test_an_unexplained_change_fails_the_unit() {
	local offset
	insmod "$MODULE"
	cp /proc/vmlinux /run/changed
	offset=$(objdump -F --disassemble=kmem_cache_free /run/changed |
		sed -n 's/.*<kmem_cache_free> (File Offset: \(0x[0-9a-f]*\)):$/\1/p')
	printf '\x0f\x0b\x0f\x0b' |
		dd of=/run/changed bs=1 seek=$((offset + 16)) conv=notrunc status=none
	echo 'OPTIONS=--live /run/changed' >/etc/default/vmlinux-verify
	expect_status 1 ctl start vmlinux-verify.service
	ctl --quiet is-failed vmlinux-verify.service
	property_is ExecMainStatus 1 || fail "$(cat /run/report)"
	expect_match kmem_cache_free /run/report
	expect_match '^vmlinux_unexplained_sites [1-9]' "$METRICS"
}

has_no_profile() {
	[[ ! $(find /tmp /var/tmp -name kcore_dir 2>/dev/null) ]]
}

test_the_profiles_timer_leaves_metrics_and_no_profile() {
	expect_status 1 ctl is-enabled vmlinux-profile.timer
	mkdir -p "${METRICS%/*}"
	ctl start vmlinux-profile.service
	expect_match '^vmlinux_profile_share\{group="idle",cause="idle",owner=""\} 0\.[0-9]' "${METRICS%/*}/vmlinux-profile.prom"
	# systemd removes a private /tmp in the background.
	wait_until has_no_profile
}

run_tests
