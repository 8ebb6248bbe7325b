#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The metrics and the alert rules, with Debian's promtool, node_exporter and Prometheus.
# Five exporters on loopback stand for a fleet. Two of its machines are different boots.
# run: all 6.12
# shellcheck source=../ktap.sh
. "$(dirname "$0")/../ktap.sh"
# shellcheck source=../sample.sh
. "$(dirname "$0")/../sample.sh"
# shellcheck source=../fleet.sh
. "$(dirname "$0")/../fleet.sh"
# shellcheck source=../profile/host.sh
. "$(dirname "$0")/../profile/host.sh"

capture checking profiles mitigations=off fast
PROFILE=$CAPTURE/fast
use_sample again
SECOND=$SAMPLE/snapshot
use_sample usual
FIRST=$SAMPLE/snapshot
BIN=$("$VM/fetch-tree" bookworm amd64 prometheus prometheus prometheus-node-exporter)/usr/bin || exit
RULES=$TOP/tools/prometheus/vmlinux-alerts.yml
MACHINES=(first second planted renamed failed)
FLEET=$(mktemp -d)
trap 'xargs -r kill <"$FLEET/pids"; rm -rf "$FLEET"' EXIT
: >"$FLEET/pids"

# serve LOG PROGRAM [OPTION...]: on a free port of loopback, for five minutes at most.
# Prints its address.
serve() {
	timeout 300 "$BIN/$2" --web.listen-address=127.0.0.1:0 "${@:3}" >"$1" 2>&1 &
	echo $! >>"$FLEET/pids"
	wait_until grep -qs 'msg="Listening on"' "$1"
	sed -n 's/.*msg="Listening on" address=//p' "$1"
}

# answers QUERY EXPECTED FILTER: whether jq makes that of the results.
answers() {
	"$BIN/promtool" query instant -o json "http://$(<"$FLEET/server")" "$1" >stdout 2>&1 &&
		[[ $(jq -r "map($3) | sort | join(\" \")" stdout) == "$2" ]]
}

# expect_machines QUERY MACHINE...
expect_machines() {
	(wait_until answers "$1" "${*:2}" .metric.instance) || fail "$(<stdout)"
}

# write_metrics STATUS MACHINE FILE [OPTION...]
write_metrics() {
	mkdir -p "$FLEET/$2"
	expect_status "$1" check "${@:3}" --metrics-file "$FLEET/$2/vmlinux.prom"
}

test_the_rules_fire_when_they_should() {
	expect_status 0 "$BIN/promtool" check rules --lint-fatal "$RULES"
	expect_status 0 "$BIN/promtool" test rules "$TOP/selftests/host/prometheus-alerts.yml"
}

test_promtool_accepts_every_verdict() {
	local machine
	plant "$FIRST" planted
	rename_release "$FIRST" renamed
	echo '# nothing' >list
	write_metrics 0 first "$FIRST"
	write_metrics 3 second "$SECOND" --allow list
	write_metrics 1 planted planted
	write_metrics 0 renamed renamed
	write_metrics 2 failed missing
	for machine in first second; do
		expect_status 0 vmlinux-profile "$PROFILE" --metrics-file "$FLEET/$machine/vmlinux-profile.prom"
	done
	for machine in "$FLEET"/*/*.prom; do
		expect_status 0 "$BIN/promtool" check metrics <"$machine"
	done
}

test_prometheus_scrapes_them_all() {
	local machine address
	cd "$FLEET"
	cat >config.yml <<-EOF
		global: {scrape_interval: 2s, evaluation_interval: 2s}
		rule_files: ["$RULES"]
		scrape_configs:
		- job_name: node
		  static_configs:
	EOF
	for machine in "${MACHINES[@]}"; do
		address=$(serve "$machine.log" prometheus-node-exporter --collector.disable-defaults \
			--collector.textfile "--collector.textfile.directory=$FLEET/$machine")
		echo "  - {targets: ['$address'], labels: {instance: $machine}}" >>config.yml
	done
	serve server.log prometheus --config.file=config.yml --storage.tsdb.path=data >server
	expect_machines 'node_textfile_scrape_error == 0 and on (instance) vmlinux_verdict' \
		failed first planted renamed second
}

test_a_name_arrives_as_text() {
	answers 'vmlinux_kernel_info{instance="renamed"}' '"} 1\x0a\\x1b\xff' .metric.release ||
		fail "$(<stdout)"
}

# The two boots agree in spite of KASLR, or the others would be odd too.
test_the_manuals_query_finds_the_odd_machine() {
	expect_machines "$(awk '/^```/ { inside = /promql/; next } inside' "$TOP/docs/fleet.md")" planted
	expect_machines 'vmlinux_kernel_info and on (fingerprint) vmlinux_kernel_info{instance="first"}' \
		first renamed second
}

test_the_manuals_query_gives_the_fleets_shares() {
	local query expected
	# shellcheck disable=SC2016
	query=$(sed -n 's/^The fleet.s mean is `\(.*\)`\.$/\1/p' "$TOP/docs/fleet.md")
	expected=$(vmlinux-profile --json "$PROFILE" |
		jq -r '[.groups[] | select(.samples > 0) | "\(.group)=\(.share * 1000 | round)"] | sort | join(" ")')
	answers "$query" "$expected" '"\(.metric.group)=\(.value[1] | tonumber * 1000 | round)"' ||
		fail "expected $expected in $(<stdout)"
}

test_each_alert_names_its_machine() {
	expect_machines 'ALERTS{alertname="VmlinuxUnexplainedCode",alertstate="firing"}' planted
	expect_machines 'ALERTS{alertname="VmlinuxNotAllowed",alertstate="firing"}' second
	expect_machines 'ALERTS{alertname="VmlinuxCheckIncomplete"}' failed
	expect_machines 'ALERTS{alertname="VmlinuxOddMachine"}' planted
	expect_machines 'ALERTS{alertname=~"VmlinuxCheckStopped|VmlinuxMetricsGone"}'
}

test_a_check_that_has_stopped_is_noticed() {
	sed -i "s/^\(vmlinux_check_timestamp_seconds\) .*/\1 $((EPOCHSECONDS - 3 * 3600))/" "$FLEET/first/vmlinux.prom"
	rm "$FLEET/renamed/vmlinux.prom"
	expect_machines 'ALERTS{alertname="VmlinuxCheckStopped"}' first
	expect_machines 'ALERTS{alertname="VmlinuxMetricsGone"}' renamed
}

test_a_good_check_ends_the_alerts() {
	write_metrics 0 planted "$FIRST"
	expect_machines 'ALERTS{instance="planted"}'
}

run_tests
