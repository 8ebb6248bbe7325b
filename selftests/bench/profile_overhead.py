# SPDX-License-Identifier: GPL-2.0-only
"""profile_overhead.py CATCH-BESIDE: how much catching user code slows the profiled command."""
import pathlib
import subprocess
import sys
import tempfile
from collections.abc import Callable

from measure import SHORT_WORK_ROUNDS, compare

RECORD = ["perf", "record", "--no-bpf-event", "--no-buildid"]
WORK = {
    "one process": "perl -e '$sum += $_ for 1..2e7'",
    "600 short processes": "for i in $(seq 600); do /bin/true; done",
    "Node": "node -e 'for (let i = 0, s = 0; i < 1e9; i++) s ^= i'",
}


def under(recorder: list[str], command: str, folder: pathlib.Path) -> Callable[[], float]:
    """The command times itself, since perf's start and end are not its time."""
    def once() -> float:
        subprocess.run([*recorder, "-F", "499", "--", "bash", "-c",
                        f"TIMEFORMAT=%R; {{ time {command}; }} 2>elapsed"], cwd=folder,
                       check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        return float((folder / "elapsed").read_text())
    return once


with tempfile.TemporaryDirectory() as scratch:
    for name, work in WORK.items():
        compare("native", f"Profiled: {name} / under perf record",
                under([sys.argv[1], *RECORD], work, pathlib.Path(scratch)),
                under(RECORD, work, pathlib.Path(scratch)), 1.03, SHORT_WORK_ROUNDS)
