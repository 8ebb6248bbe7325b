# SPDX-License-Identifier: GPL-2.0-only
# For `promtool test rules`: when each alert fires, which would take hours to wait for.
rule_files: [../../tools/prometheus/vmlinux-alerts.yml]
evaluation_interval: 5m
tests:
  - name: a finding fires at once
    interval: 5m
    input_series:
      - {series: 'vmlinux_unexplained_sites{instance="a"}', values: 0 2}
      - {series: 'vmlinux_not_allowed{instance="a"}', values: 0 1}
    alert_rule_test:
      - {eval_time: 0m, alertname: VmlinuxUnexplainedCode}
      - {eval_time: 0m, alertname: VmlinuxNotAllowed}
      - eval_time: 5m
        alertname: VmlinuxUnexplainedCode
        exp_alerts:
          - exp_labels: {instance: a, severity: critical}
            exp_annotations:
              summary: "a: nothing explains 2 of the kernel's changed sites"
              description: Do not reboot it yet. The evidence is in /var/lib/vmlinux-verify/evidence.
              runbook: docs/runbook.md#vmlinuxunexplainedcode
      - eval_time: 5m
        alertname: VmlinuxNotAllowed
        exp_alerts:
          - exp_labels: {instance: a, severity: warning}
            exp_annotations:
              summary: "a: the allow-list lacks 1 of the hooks and modules"
              description: journalctl -u vmlinux-verify.service names them.
              runbook: docs/runbook.md#vmlinuxnotallowed

  - name: one failed check is forgiven, and two are not
    interval: 5m
    input_series:
      - {series: 'vmlinux_verdict{instance="once",verdict="incomplete"}', values: 1x13 0x10}
      - {series: 'vmlinux_verdict{instance="twice",verdict="incomplete"}', values: 1x24}
      - {series: 'vmlinux_verdict{instance="well",verdict="explained"}', values: 1x24}
    promql_expr_test:
      - {eval_time: 65m, expr: &firing 'count by (alertname, instance) (ALERTS{alertstate="firing"})'}
      - eval_time: 80m
        expr: *firing
        exp_samples: [{labels: '{alertname="VmlinuxCheckIncomplete",instance="twice"}', value: 1}]

  - name: a check that stops, unlike a machine that was off
    interval: 5m
    input_series:
      - {series: 'vmlinux_check_timestamp_seconds{instance="stopped"}', values: 0x50}
      - {series: 'vmlinux_check_timestamp_seconds{instance="hourly"}', values: 0x12 3900x11 7500x11 11100x12}
      - {series: 'vmlinux_check_timestamp_seconds{instance="rebooted"}', values: 0 stale _x34 0 0 0 11500x10}
    promql_expr_test:
      - {eval_time: 160m, expr: *firing}
      - eval_time: 190m
        expr: *firing
        exp_samples: [{labels: '{alertname="VmlinuxCheckStopped",instance="stopped"}', value: 1}]

  - name: metrics that go, unlike a machine that is down or never had them
    interval: 5m
    input_series:
      - {series: 'up{job="n",instance="gone"}', values: 1x10}
      - {series: 'up{job="n",instance="down"}', values: 1 0x10}
      - {series: 'up{job="n",instance="never"}', values: 1x10}
      - {series: 'vmlinux_check_timestamp_seconds{job="n",instance="gone"}', values: 0 stale}
      - {series: 'vmlinux_check_timestamp_seconds{job="n",instance="down"}', values: 0 stale}
    promql_expr_test:
      - eval_time: 30m
        expr: *firing
        exp_samples: [{labels: '{alertname="VmlinuxMetricsGone",instance="gone"}', value: 1}]

  - name: odd only among peers that agree
    interval: 5m
    input_series:
      - {series: 'vmlinux_kernel_info{job="n",instance="a",build_id="1",fingerprint="x"}', values: 1x40}
      - {series: 'vmlinux_kernel_info{job="n",instance="b",build_id="1",fingerprint="x"}', values: 1x40}
      - {series: 'vmlinux_kernel_info{job="n",instance="odd",build_id="1",fingerprint="y"}', values: 1x40}
      - {series: 'vmlinux_kernel_info{job="n",instance="newer",build_id="2",fingerprint="z"}', values: 1x40}
      - {series: 'vmlinux_kernel_info{job="m",instance="other",build_id="1",fingerprint="w"}', values: 1x40}
    promql_expr_test:
      - {eval_time: 2h, expr: *firing}
      - eval_time: 190m
        expr: *firing
        exp_samples: [{labels: '{alertname="VmlinuxOddMachine",instance="odd"}', value: 1}]
