"""seeds.py SAMPLE MODULE FOLDER: writes sound inputs for each fuzz target."""
import pathlib
import random
import struct
import subprocess
import sys

sample, module, folder = (pathlib.Path(argument) for argument in sys.argv[1:])
PACKERS = ["gzip", "bzip2", "lzma", "xz", "lzop", "lz4 -l", "zstd"]
TEXTS = [
    "vfs_read [loop] (1) R I\ttramp: 0xffffffffc0000000 (f+0x0/0x8) ->g+0x0/0x8\n"
    "\tdirect-->bpf_trampoline_1+0x0/0x1000\nvfs_write (2)\tops: o+0x0/0x8 (f+0x0/0x8)\n",
    "0000000000000000  k  vfs_read+0x4  loop [DISABLED][FTRACE]\n",
    "ffffffffc0000000 t bpf_trampoline_1\t[bpf]\npatch/vmlinux/vfs_read,0\n",
    "00400000-00401000 r-xp 00001000 fe:00 12    /a\\012b (deleted)\n",
    "p:uprobes/a /bin/sh:0x0000000000001000(0x20) x=%di\n",
    "1000 20 JS:*f a.js:1\r\n0x1010 20 g\n",
]
PLACES = [
    "Dec 26 08:00:01 h kernel: [ 1.5] RIP: 0010:vfs_read+0x4/0x10 [xfs]\n",
    "#1  0xffffffff81000004 in walk (a=1)\n#2  vfs_read (\n",
    " cat 8 1.5: 1 cycles: ffffffff8a800024 walk ([kernel.kallsyms])\n",
    " 0) | vfs_read() {\nKernel Offset: 0x200000\n",
    "\ufeffffffffff81000000: x\nvfs_read+0x4/0x10 [kernel.kallsyms]\n# comment\n",
]


def record(kind, *words, tail=b""):
    """As unit/made_recording.h has them. A sample, of kind 9, has no trailer."""
    trailer = b"" if kind == 9 else struct.pack("<4Q", 7 << 32 | 7, 2000, 0, 9)
    body = struct.pack(f"<{len(words)}Q", *words) + tail + trailer
    return struct.pack("<IHH", kind, 2 if kind == 1 else 1, 8 + len(body)) + body


def sample_at(counter, time, address, *rest):
    return record(9, counter, address, 7 << 32 | 7, time, 0, 10, *rest)


TEXT, GENERATED = 0xffffffff81000000, 0xffffffffc0000000
RECORDS = [
    sample_at(2, 1000, TEXT + 0x27, 0) + record(20, TEXT + 0x27, tail=b"\2\0\2\0\x66\x90\xeb\5")
    + record(1, 7, 0x1000, 0x1000, 0, tail=b"/a\0") + record(7, 7 << 32 | 8, 7 << 32 | 8)
    + sample_at(2, 3000, TEXT + 0x2e, 3, TEXT + 0x2e, TEXT + 0xc4, 0x1000),
    record(17, GENERATED, 6, tail=b"work\0") + record(20, GENERATED, tail=b"\0\0\1\0\xe8")
    + sample_at(1, 3000, GENERATED + 5, 0) + record(2, 1, 3),
    sample_at(7, 1000, TEXT + 0x130, 2, 100, 7, 5, 8, 0),
]
JITDUMP = (struct.pack("<3I28x", 0x4a695444, 1, 40) + struct.pack("<II6Q", 0, 60, 0, 0, 0, 64, 2, 1)
           + b"f\0\x90\xc3" + struct.pack("<II7Q", 1, 64, 0, 0, 0, 64, 128, 2, 1))


def put(size, *fields):
    head = bytearray(size)
    for offset, value in fields:
        value = struct.pack("<I", value) if isinstance(value, int) else value
        head[offset:offset + len(value)] = value
    return bytes(head)


def kernel_files():
    elf = (struct.pack("<4sBBB9xHHIQQQIHHHHHH", b"\x7fELF", 2, 1, 1, 2, 62, 1, 0, 64, 0, 0,
                       64, 56, 1, 64, 0, 0)
           + struct.pack("<IIQQQQQQ", 1, 5, 120, 2**64 - 2**31, 0, 64, 64, 8) + bytes(64))
    image = put(128, (56, b"ARM\x64"), (64, 4), (68, 20), (72, 3), (76, b"GNU"))
    yield from (elf, image)
    for packer in PACKERS:
        packed = subprocess.check_output(packer.split() + ["-c"], input=elf)
        payload = packed + struct.pack("<I", len(elf))
        yield packed
        yield put(1024, (0x1f1, b"\1"), (0x202, b"HdrS"), (0x24c, len(payload))) + payload
        yield put(16, (0, b"MZ"), (4, b"zimg"), (8, 16), (12, len(packed))) + packed
    yield put(128, (0, b"MZ"), (0x3c, 64), (64, b"PE"), (70, b"\1"), (88, b".linux"),
              (96, len(image)), (104, len(image)), (108, 128)) + image


def notes_alone(path):
    """The file without its memory and symbols."""
    whole = path.read_bytes()
    start, = struct.unpack_from("<Q", whole, 32)
    headers = (struct.unpack_from("<IIQQQQ", whole, start + 56 * i) for i in range(whole[56]))
    notes = b"".join(whole[h[2]:h[2] + h[5]] for h in headers if h[0] == 4)
    return (whole[:32] + struct.pack("<QQIHHHHHH", 64, 0, 0, 64, 56, 1, 64, 0, 0)
            + struct.pack("<IIQQQQQQ", 4, 4, 120, 0, 0, len(notes), 0, 4) + notes)


def edits():
    return [random.Random(count).randbytes(5 * count) for count in (1, 2, 3, 20, 200)]


def lists(seed):
    """Memory full of pointers to the first few words, where lists.c has the lists' heads."""
    choose = random.Random(seed).choice
    return struct.pack("<512Q", *(choose((0, 1 << 31, 8 * (seed % 12 + 1), 8 * choose(range(24))))
                                  for _ in range(512)))


def btf():
    """What btf.c asks for: an integer, two structures, an enum, a function and a typedef."""
    names = b"\0outer\0inner\0count\0FIRST\0vfs_read\0handler_t\0"
    outer, inner, count, first, function, handler = 1, 7, 13, 19, 25, 34
    words = (0, 1 << 24, 4, 32,
             inner, 4 << 24 | 1, 4, count, 1, 0,
             outer, 4 << 24 | 2, 8, 0, 2, 0, inner, 2, 32,
             0, 6 << 24 | 1, 4, first, 1,
             0, 13 << 24 | 1, 0, count, 1,
             function, 12 << 24, 5,
             0, 2 << 24, 5,
             handler, 8 << 24, 7)
    types = struct.pack(f"<{len(words)}I", *words)
    return (struct.pack("<HBBIIIII", 0xeb9f, 1, 0, 24, 0, len(types), len(types), len(names))
            + types + names)


SEEDS = {
    "allow": [b"unchecked a 0123456789ab\ncode a-b\npatch f* module:a\n",
              b"hook k*probe vfs_[rw]* bpf:count process:a\\x20b # why\r\n",
              b"module my-driver 0123456789ab\nhook * vfs_read * module:a-b\n"],
    "btf": [btf()],
    "code_event": [bytes([kind]) + bytes(15) + b"\5\0\5\0" + bytes(28) for kind in (3, 7, 17, 20)],
    "dump": [bytes([choice | form, 0, 0]) for choice in (0, 0x40, 0x80) for form in range(9)],
    "kallsyms": edits(),
    "kernel_file": kernel_files(),
    "kernel_tables": edits(),
    "lists": [lists(seed) for seed in range(40)],
    "live_file": [notes_alone(sample / name) for name in ("copy", "snapshot")],
    "module": [module.read_bytes()],
    "notes": edits(),
    "places": [text.encode() for text in PLACES],
    "process_lists": [text.encode() for text in TEXTS] + [JITDUMP],
    "recording": [(sample / "perf.data").read_bytes(), (sample / "perf.pipe").read_bytes()],
    "samples": RECORDS,
    "text": [text.encode() for text in TEXTS],
}
for target, seeds in SEEDS.items():
    (folder / target).mkdir(exist_ok=True)
    for number, seed in enumerate(seeds):
        (folder / target / f"seed-{number}").write_bytes(seed)
