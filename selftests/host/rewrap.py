# SPDX-License-Identifier: GPL-2.0-only
"""rewrap.py payload VMLINUZ | bzimage VMLINUZ PACKED SIZE | zboot PACKED: to standard output."""
import struct
import sys


def read(path):
    with open(path, "rb") as file:
        return file.read()


def split(vmlinuz):
    offset, size = struct.unpack_from("<II", vmlinuz, 0x248)
    start = (vmlinuz[0x1f1] + 1) * 512 + offset
    return bytearray(vmlinuz[:start]), vmlinuz[start:start + size - 4]


verb, first = sys.argv[1], read(sys.argv[2])
if verb == "payload":
    result = split(first)[1]
elif verb == "bzimage":
    payload = read(sys.argv[3]) + struct.pack("<I", int(sys.argv[4]))
    result = split(first)[0] + payload + bytes(4096)
    struct.pack_into("<I", result, 0x24c, len(payload))
else:
    result = (b"MZ\0\0zimg" + struct.pack("<II8x", 64, len(first)) + b"gzip").ljust(64, b"\0")
    result += first + bytes(512)
sys.stdout.buffer.write(result)
