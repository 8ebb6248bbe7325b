# SPDX-License-Identifier: GPL-2.0-only
# Alerts on the metrics of verify-vmlinux. The times suit vmlinux-verify.timer, which
# runs hourly, and within ten minutes of a boot.
groups:
  - name: vmlinux
    rules:
      - alert: VmlinuxUnexplainedCode
        expr: vmlinux_unexplained_sites > 0
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }}: nothing explains {{ $value }} of the kernel's changed sites"
          description: Do not reboot it yet. The evidence is in /var/lib/vmlinux-verify/evidence.
          runbook: docs/runbook.md#vmlinuxunexplainedcode

      - alert: VmlinuxNotAllowed
        expr: vmlinux_not_allowed > 0
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }}: the allow-list lacks {{ $value }} of the hooks and modules"
          description: journalctl -u vmlinux-verify.service names them.
          runbook: docs/runbook.md#vmlinuxnotallowed

      # One failure can be bad luck. This waits for a second.
      - alert: VmlinuxCheckIncomplete
        expr: vmlinux_verdict{verdict="incomplete"} == 1
        for: 75m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }}: the kernel cannot be checked"
          description: journalctl -u vmlinux-verify.service says why.
          runbook: docs/runbook.md#vmlinuxcheckincomplete

      # The wait lets a machine that has been off make its first check.
      - alert: VmlinuxCheckStopped
        expr: time() - vmlinux_check_timestamp_seconds > 150 * 60
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }}: the kernel was last checked {{ $value | humanizeDuration }} ago"
          description: See systemctl status vmlinux-verify.timer vmlinux-verify.service there.
          runbook: docs/runbook.md#vmlinuxcheckstopped

      - alert: VmlinuxMetricsGone
        expr: |
          up == 1
            and on (job, instance) present_over_time(vmlinux_check_timestamp_seconds[7d])
            unless on (job, instance) vmlinux_check_timestamp_seconds
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }}: the exporter no longer has the kernel's check"
          description: Its file has been removed, or cannot be read.
          runbook: docs/runbook.md#vmlinuxmetricsgone

      # Alone with its fingerprint, where others of its job and kernel build share one.
      - alert: VmlinuxOddMachine
        expr: |
          vmlinux_kernel_info
            and on (job, build_id, fingerprint)
              count by (job, build_id, fingerprint) (vmlinux_kernel_info) == 1
            and on (job, build_id)
              count by (job, build_id, fingerprint) (vmlinux_kernel_info) > 1
        for: 3h
        labels:
          severity: info
        annotations:
          summary: "{{ $labels.instance }}: its kernel has decided otherwise than its peers"
          description: verify-vmlinux --compare, with a peer's snapshot, says in what.
          runbook: docs/runbook.md#vmlinuxoddmachine
