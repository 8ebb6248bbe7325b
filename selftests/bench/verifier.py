"""verifier.py VMLINUZ MODULES FEW MANY: the verifier's rows, natively.

FEW and MANY are snapshots with 20 and with 600 modules.
"""
import json
import os
import random
import subprocess
import sys
import tempfile
import time

from measure import compare, compare_memory, run, segments, timed

vmlinuz, modules, few, many = sys.argv[1:]
UNPACKERS = {b"\x1f\x8b": "gzip", b"\xfd7": "xz", b"\x02\x21": "lz4", b"\x28\xb5": "zstd"}
REWRAP = os.path.join(os.path.dirname(__file__), "../host/rewrap.py")


def verify(path, *options):
    return ("verify-vmlinux", "--vmlinux", vmlinuz, "--module-dir", modules,
            "--module-dir", os.environ["OUT"], "--live", path, *options)


def unpacker_of(path):
    with open(path, "rb") as file:
        return UNPACKERS.get(file.read(2))


def write_addresses(path, count):
    start, size, _ = segments(few)[0]
    rng = random.Random(count)
    with open(path, "w") as file:
        file.writelines(f"{start + rng.randrange(size):x}\n" for _ in range(count))
    return path


def unpack_on_two_cores(payload, folder):
    """The image goes first, and the modules in small batches keep both cores busy."""
    listed = json.loads(subprocess.check_output(verify(many, "--list", "modules", "--json")))
    files = [row["file"] for row in listed["modules"] if row["file"] and unpacker_of(row["file"])]
    with open(f"{folder}/commands", "w") as commands:
        for batch in [[payload], *(files[at:at + 20] for at in range(0, len(files), 20))]:
            print(unpacker_of(batch[0]), "-qt", *batch, file=commands)
    return timed("xargs", "-P2", "-L1", "env", stdin=commands.name)


def compare_clang():
    """clang waits for its input, with all its libraries mapped."""
    with subprocess.Popen(["clang", "-xc", "-fsyntax-only", "-"], stdin=subprocess.PIPE) as clang:
        time.sleep(3)
        with open(f"/proc/{clang.pid}/maps") as maps:
            paths = {line.split()[-1] for line in maps if " /" in line}
        compare_memory("native", "--pid of clang / its largest file and 64 MiB",
                       run("verify-vmlinux", "--pid", str(clang.pid))[1],
                       max(map(os.path.getsize, paths)) + (64 << 20), 1)


def compare_kernel(folder):
    payload = f"{folder}/payload"
    with open(payload, "wb") as file:
        subprocess.check_call([sys.executable, REWRAP, "payload", vmlinuz], stdout=file)
    unpack = timed(unpacker_of(payload), "-qt", payload)
    for work, options, limit in (("A whole check, 20 modules", (), 1.5),
                                 ("One --at", ("--at", "vfs_read+5"), 1.25),
                                 ("--diff of one function", ("--diff", "vfs_read"), 1.25),
                                 ("--diff of everything", ("--diff",), 3)):
        compare("native", f"{work} / unpacking", timed(*verify(few, *options)), unpack, limit)
    compare("native", "600 modules / unpacking all on two cores", timed(*verify(many)),
            unpack_on_two_cores(payload, folder), 1.3)

    with open(payload) as packed, open(f"{folder}/vmlinux", "w") as plain:
        subprocess.check_call([unpacker_of(payload), "-dc"], stdin=packed, stdout=plain)
    compare("native", "One --at, from a plain vmlinux / unpacking",
            timed(*verify(few, "--vmlinux", plain.name, "--at", "vfs_read+5")), unpack, 0.4)
    size = os.path.getsize(plain.name)
    for count, path, limit in (20, few, 1.75), (600, many, 2.5):
        compare_memory("native", f"Peak memory, {count} modules / unpacked image",
                       run(*verify(path))[1], size, limit)
    at = verify(few, "--at", "-")
    compare("native", "--at, 100,000 addresses / one",
            timed(*at, stdin=write_addresses(f"{folder}/many", 100000)),
            timed(*at, stdin=write_addresses(f"{folder}/one", 1)), 2)


compare_clang()
with tempfile.TemporaryDirectory() as scratch:
    compare_kernel(scratch)
