"""verifier.py VMLINUZ MODULES FEW MANY [DEBUG_VMLINUX]: the verifier's rows, natively.

FEW and MANY are snapshots with 20 and with 600 modules. With DEBUG_VMLINUX, the rows for the
other commands follow.
"""
import json
import os
import random
import subprocess
import sys
import tempfile
import time

from measure import compare, compare_memory, run, segments, timed

vmlinuz, modules, few, many, *debug_vmlinux = sys.argv[1:]
UNPACKERS = {b"\x1f\x8b": "gzip", b"\xfd7": "xz", b"\x02\x21": "lz4", b"\x28\xb5": "zstd"}
REWRAP = os.path.join(os.path.dirname(__file__), "../host/rewrap.py")
EXTENSION = os.path.join(os.path.dirname(__file__), "../../tools/gdb/vmlinux-proc.py")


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


def compare_commands(count, path):
    """Each makes a check, or two."""
    check = timed(*verify(path))
    lists = [("--list", what) for what in "features keys calls hooks modules code".split()]
    for options in *lists, ("--learn",):
        compare("native", f"{' '.join(options)}, {count} modules / a check",
                timed(*verify(path, *options)), check, 1.25)
    for option in "--compare", "--since":
        compare("native", f"{option}, {count} modules / a check",
                timed(*verify(path, option, path)), check, 2)
    compare("native", f"vmlinux-snapshot, {count} modules / a check",
            timed("vmlinux-snapshot", *verify(path)[1:], "-o", "-"), check, 1.25)
    gdb = ("gdb", "-nx", "-batch", *debug_vmlinux)
    listing = ("-ex", "x/i vfs_read")
    compare("native", f"gdb's start, {count} modules / without the extension",
            timed(*gdb, path, "-x", EXTENSION, *listing), timed(*gdb, *listing), 1.5)


with tempfile.TemporaryDirectory() as scratch:
    compare_kernel(scratch)
if debug_vmlinux:
    compare_commands(20, few)
    compare_commands(600, many)
    compare_clang()
