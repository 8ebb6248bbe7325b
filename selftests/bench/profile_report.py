# SPDX-License-Identifier: GPL-2.0-only
"""profile_report.py LARGE LARGE-WITH-GRAPHS SMALL DEEP: the rows for those profiles."""
import json
import subprocess
import sys
import tempfile

from measure import compare, compare_memory, run, timed


def report_of(profile: str) -> tuple[int, str]:
    """How many samples it has, and its hottest function."""
    report = json.loads(subprocess.check_output(["vmlinux-profile", "--json", profile]))
    return report["samples"], next(function["name"] for function in report["functions"]
                                   if not function["module"] and function["name"][0] != "[")


def perf(verb: str, profile: str, *options: str) -> tuple[str, ...]:
    return "perf", verb, "--force", "-i", profile, *options


REPORT = "--stdio", "-g", "none", "--no-children"
FLAMEGRAPH = "perl", "/usr/share/perl5/Devel/NYTProf/flamegraph.pl"
large, graphs, small, deep = sys.argv[1:]
for profile, kind, limit in (large, "", 0.5), (graphs, ", -g", 0.5), (small, "", 1):
    ours, peer = ("vmlinux-profile", profile), perf("report", profile, *REPORT)
    compare("native", f"Report, {report_of(profile)[0]:,} samples{kind} / perf report",
            timed(*ours), timed(*peer), limit)
    if profile != small:
        compare_memory("native", "Its memory", run(*ours)[1], run(*peer)[1], 1)
hottest = report_of(small)[1]
compare("native", "--annotate / perf annotate",
        timed("vmlinux-profile", small, "--annotate", hottest),
        timed(*perf("annotate", small, "--stdio", hottest)), 0.5)
compare("native", "--folded / perf script", timed("vmlinux-profile", graphs, "--folded"),
        timed(*perf("script", graphs)), 0.1, rounds=3)
with tempfile.NamedTemporaryFile() as folded:
    subprocess.run(["vmlinux-profile", deep, "--folded"], stdout=folded, check=True)
    folded.seek(0)
    ours, peer = ("vmlinux-profile", deep, "--svg", "-"), (*FLAMEGRAPH, folded.name)
    compare("native", f"--svg, {sum(1 for _ in folded):,} deep stacks / flamegraph.pl",
            timed(*ours), timed(*peer), 0.5, rounds=3)
    compare_memory("native", "Its memory", run(*ours)[1], run(*peer)[1], 0.5)
