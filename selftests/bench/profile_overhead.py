# SPDX-License-Identifier: GPL-2.0-only
"""profile_overhead.py: in a guest, how much catching user code slows the profiled command."""
import pathlib
import subprocess
import tempfile
from collections.abc import Callable

from measure import compare

WORK = {
    "one process": "perl -e '$sum += $_ for 1..5e6'",
    "300 short processes": "for i in $(seq 300); do /bin/true; done",
    "Node": "node --perf-basic-prof -e 'for (let i = 0, s = 0; i < 3e8; i++) s ^= i'",
}


def under(recorder: list[str], command: str, folder: pathlib.Path) -> Callable[[], float]:
    """The command times itself, since saving comes after it."""
    def once() -> float:
        subprocess.run([*recorder, "-F", "499", "--", "bash", "-c",
                        f"TIMEFORMAT=%R; {{ time {command}; }} 2>elapsed"], cwd=folder,
                       check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        return float((folder / "elapsed").read_text())
    return once


with tempfile.TemporaryDirectory() as scratch:
    for name, work in WORK.items():
        compare("guest", f"Profiled: {name} / under perf record",
                under(["vmlinux-profile", "-o", "ours"], work, pathlib.Path(scratch)),
                under(["perf", "record", "-o", "theirs"], work, pathlib.Path(scratch)), 1.03)
