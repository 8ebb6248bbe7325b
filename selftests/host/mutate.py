# SPDX-License-Identifier: GPL-2.0-only
"""mutate.py FILE RUNS COMMAND...: damages the file's headers and notes anew for each run.

The file holds a planted change, so the command must end with 1 or 2, in time and memory.
It prints how often each came. SEED in the environment picks other mutations.
"""
import collections
import os
import random
import resource
import struct
import subprocess
import sys

PT_NOTE = 4
SECONDS, MEMORY = 60, 4 << 30


def notes_in(file, start, size):
    """The first bytes of each note, which hold its header and its counts, and then all."""
    at = start
    while at + 12 <= start + size:
        name, contents, _ = struct.unpack("<III", os.pread(file, 12, at))
        length = 12 + (name + 3 & -4) + (contents + 3 & -4)
        yield at, min(length, 96)
        yield at, length
        at += length


def regions_of(file):
    header = os.pread(file, 64, 0)
    if not header.startswith(b"\x7fELF"):
        return [(0, 64), (0, 512), (4096, 128), (0, 1 << 16)]
    segments, sections = struct.unpack_from("<QQ", header, 32)
    nr_segments, _, nr_sections = struct.unpack_from("<HHH", header, 56)
    regions = [(0, 64), (segments, 56 * nr_segments), (sections, 64 * nr_sections)] * 4
    table = os.pread(file, 56 * nr_segments, segments)
    for kind, start, size in struct.iter_unpack("<I4xQ16xQ16x", table):
        if kind == PT_NOTE:
            regions += notes_in(file, start, size)
    return [region for region in regions if region[1]]


def mutation(file, regions, chance):
    start, size = chance.choice(regions)
    width = chance.choice((1, 2, 4, 8))
    at = start + chance.randrange(size) // width * width
    old = os.pread(file, width, at)
    number = int.from_bytes(old, "little")
    new = chance.choice((0, -1, number + 1, number - 1, number + 4096, number * 2,
                         number ^ 1 << chance.randrange(8 * width), chance.getrandbits(64)))
    return at, old, (new % 256**width).to_bytes(width, "little")[:len(old)]


def limit_memory():
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))


def main(path, runs, *command):
    file = os.open(path, os.O_RDWR)
    regions, chance = regions_of(file), random.Random(os.environ.get("SEED", "1"))
    statuses = collections.Counter()
    for _ in range(int(runs)):
        changes = [mutation(file, regions, chance) for _ in range(chance.randint(1, 3))]
        for at, _, new in changes:
            os.pwrite(file, new, at)
        run = subprocess.run(["timeout", str(SECONDS), *command], capture_output=True,
                             preexec_fn=limit_memory, check=False)
        if run.returncode not in (1, 2) or b"out of memory" in run.stderr:
            sys.exit(f"status {run.returncode} after {changes}: {run.stderr[-300:]}")
        statuses[run.returncode] += 1
        for at, old, _ in changes:
            os.pwrite(file, old, at)
    print(f"{path}: status 1 in {statuses[1]} runs, and 2 in {statuses[2]}")
    if not statuses[1] or not statuses[2]:
        sys.exit("the mutations never mattered, or always did")


main(*sys.argv[1:])
