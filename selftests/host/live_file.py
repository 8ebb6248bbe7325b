# SPDX-License-Identifier: GPL-2.0-only
"""Edits a copy of /proc/vmlinux by address.

As a program: live_file.py FILE (poke ADDRESS HEX | replace OLD NEW
                                 | drop ADDRESS | withhold ADDRESS)
"""
import struct
import sys

STATE_NOTE = struct.pack("<I", 0x56500010) + b"VMLINUX_PROC\0"
WITHHELD_NOTE = struct.pack("<I", 0x56500002) + b"VMLINUX_PROC\0"
PRESENT_NOTE = struct.pack("<I", 0x56500004) + b"VMLINUX_PROC\0"


class LiveFile:
    def __init__(self, path):
        with open(path, "rb") as file:
            self.bytes = bytearray(file.read())
        self.is_arm64 = self.bytes[18] == 183
        start, = struct.unpack_from("<Q", self.bytes, 32)
        count, = struct.unpack_from("<H", self.bytes, 56)
        headers = [struct.unpack_from("<IIQQQQ", self.bytes, start + 56 * i) for i in range(count)]
        self.segments = [(address, size, offset, bool(flags & 1))
                         for kind, flags, offset, address, _, size in headers if kind == 1]

    def offset_of(self, address):
        return next(offset + address - start for start, size, offset, _ in self.segments
                    if start <= address < start + size)

    def is_code(self, address):
        return any(start <= address < start + size and code
                   for start, size, _, code in self.segments)

    def read(self, address, size):
        offset = self.offset_of(address)
        return bytes(self.bytes[offset:offset + size])

    def write(self, address, new):
        offset = self.offset_of(address)
        self.bytes[offset:offset + len(new)] = new

    def hide_state(self):
        self.bytes[self.bytes.rindex(STATE_NOTE)] = 0xff

    def drop(self, address):
        """Takes the segment with that address out."""
        table, = struct.unpack_from("<Q", self.bytes, 32)
        for header in range(table, table + 56 * self.bytes[56], 56):
            start, _, size = struct.unpack_from("<QQQ", self.bytes, header + 16)
            if start <= address < start + size:
                struct.pack_into("<I", self.bytes, header, 0)

    def withhold(self, address):
        """Claims that the page with that address must not be read."""
        struct.pack_into("<QQ", self.bytes, self.bytes.rindex(WITHHELD_NOTE) + 20,
                         address & -4096, 4096)

    def withhold_all(self, address):
        struct.pack_into("<QQ", self.bytes, self.bytes.rindex(WITHHELD_NOTE) + 20,
                         address, 2**64 - 1)

    def disown(self, _):
        """Claims that every module has left."""
        note = self.bytes.rindex(PRESENT_NOTE)
        count, = struct.unpack_from("<I", self.bytes, note - 4)
        self.bytes[note + 20:note + 20 + count] = bytes(count)

    def save(self, path):
        with open(path, "wb") as file:
            file.write(self.bytes)


if __name__ == "__main__":
    path, verb, *words = sys.argv[1:]
    live = LiveFile(path)
    if verb == "poke":
        live.write(int(words[0], 0) % 2**64, bytes.fromhex(words[1]))
    elif verb in ("replace", "rewrite"):
        old, new = (text.encode(errors="surrogateescape") if verb == "replace"
                    else bytes.fromhex(text) for text in words)
        assert len(old) == len(new) and old in live.bytes
        live.bytes = live.bytes.replace(old, new)
    else:
        getattr(live, verb)(int(words[0], 0) % 2**64)
    live.save(path)
