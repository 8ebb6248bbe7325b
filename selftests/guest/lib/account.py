# SPDX-License-Identifier: GPL-2.0-only
"""account.py public|root FILE: accounts for every byte of a copy of one of our files.

A byte must be in a header, in a table, in a segment that this kind of reader may
see, or zero. What is allowed comes from /proc/kallsyms and /sys/module.
"""
import glob
import os
import re
import struct
import subprocess
import sys

PT_NOTE, SHT_PROGBITS, SHT_STRTAB = 4, 1, 3
PUBLIC_NOTES = {b"GNU", b"CORE", b"VMLINUX_PROC"}
MODULE_SECRETS = re.compile(r"\.data|\.bss|__jump_table|\.gnu\.linkonce\.this_module")


def kernel_symbols():
    pattern = r" (_[se]text|_[se]data|__(start|end)_(rodata|ro_after_init|bss_decrypted)" \
        r"|__bss_(start|stop))$"
    lines = subprocess.check_output(["grep", "-E", pattern, "/proc/kallsyms"], text=True)
    return {line.split()[2]: int(line.split()[0], 16) for line in lines.splitlines()}


def allowed_ranges(root):
    at = kernel_symbols()
    ranges = [(at["_stext"], at["_etext"]),
              (at["__start_rodata"], at["__start_ro_after_init"]),
              (at["__end_ro_after_init"], at["__end_rodata"])]
    if root:
        ranges += [(at["__start_ro_after_init"], at["__end_ro_after_init"]),
                   (at["_sdata"], at["_edata"]),
                   (at["__bss_start"], at.get("__start_bss_decrypted", at["__bss_stop"]))]
    return ranges


def module_sections():
    """Yields address and name. Empty sections have no file; init ones are gone."""
    for folder in glob.glob("/sys/module/*/sections"):
        for name in os.listdir(folder):
            if not name.startswith(".init"):
                with open(f"{folder}/{name}") as file:
                    yield int(file.read(), 16), name


def check_segments(segments, root):
    ranges, sections = allowed_ranges(root), list(module_sections())
    with open("/proc/kcore", "rb") as file:
        slide = int(re.search(rb"KERNELOFFSET=(\w+)", file.read(1 << 16))[1], 16)
    for start, size in segments:
        if any(low <= start + shift and start + shift + size <= high
               for low, high in ranges for shift in (0, slide)):
            continue
        names = [name for address, name in sections if start <= address < start + size]
        if not names or any(MODULE_SECRETS.match(name) for name in names):
            sys.exit(f"the segment at {start:#x}, of {size:#x} bytes, is not allowed: {names}")


def check_notes(notes, root):
    while notes:
        name_size, size, _ = struct.unpack_from("<III", notes)
        name = notes[12:12 + name_size - 1]
        if name not in PUBLIC_NOTES and not (root and name == b"VMCOREINFO"):
            sys.exit(f"the note {name} is not allowed")
        notes = notes[12 + (name_size + 3 & ~3) + (size + 3 & ~3):]


def check_gaps(data, spans):
    done = 0
    for offset, size in sorted(spans) + [(len(data), 0)]:
        if offset > done and data[done:offset] != bytes(offset - done):
            sys.exit(f"no header lists offsets {done:#x} to {offset:#x}, yet they are not zero")
        done = max(done, offset + size)


def main(root, path):
    with open(path, "rb") as file:
        data = file.read()
    phoff, shoff, _, ehsize, phsize, phnum, shsize, shnum = struct.unpack_from("<QQI5H", data, 32)
    spans, segments = [(0, ehsize), (phoff, phsize * phnum), (shoff, shsize * shnum)], []
    for i in range(phnum):
        kind, _, offset, address, _, size = struct.unpack_from("<IIQQQQ", data, phoff + i * phsize)
        spans.append((offset, size))
        if kind == PT_NOTE:
            check_notes(data[offset:offset + size], root)
        else:
            segments.append((address, size))
    for i in range(shnum):
        _, kind, _, _, offset, size = struct.unpack_from("<IIQQQQ", data, shoff + i * shsize)
        if kind != SHT_PROGBITS:
            spans.append((offset, size))
        if kind == SHT_STRTAB and re.search(rb"[^\0-\x7e]", data[offset:offset + size]):
            sys.exit(f"the string table at {offset:#x} holds more than names")
    check_segments(segments, root)
    check_gaps(data, spans)


main(sys.argv[1] == "root", sys.argv[2])
