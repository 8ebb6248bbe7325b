# SPDX-License-Identifier: GPL-2.0-only
"""profile_report.py LARGE SMALL: the rows for a million samples, and for some thousands."""
import json
import subprocess
import sys

from measure import compare, compare_memory, run, timed


def report_of(profile: str) -> tuple[int, str]:
    """How many samples it has, and its hottest function."""
    report = json.loads(subprocess.check_output(["vmlinux-profile", "--json", profile]))
    return report["samples"], next(function["name"] for function in report["functions"]
                                   if not function["name"].startswith("["))


def perf(verb: str, profile: str, *options: str) -> tuple[str, ...]:
    return "perf", verb, "--force", "-i", profile, *options


REPORT = "--stdio", "-g", "none", "--no-children"
large, small = sys.argv[1:]
(many, _), (few, hottest) = report_of(large), report_of(small)
assert many >= 1_000_000 > 20 * few, (many, few)
for profile, samples, limit in (large, many, 0.5), (small, few, 1):
    compare("native", f"Profile report, {samples:,} samples / perf report",
            timed("vmlinux-profile", profile), timed(*perf("report", profile, *REPORT)), limit)
compare("native", "--annotate / perf annotate",
        timed("vmlinux-profile", small, "--annotate", hottest),
        timed(*perf("annotate", small, "--stdio", hottest)), 0.5)
compare("native", "--folded / perf script", timed("vmlinux-profile", large, "--folded"),
        timed(*perf("script", large)), 0.1)
compare_memory("native", "Profile report, memory / perf report",
               run("vmlinux-profile", large)[1], run(*perf("report", large, *REPORT))[1], 1)
