# SPDX-License-Identifier: GPL-2.0-only
"""Writes the memory of an ELF dump anew: in LiME's format, or with a page lost or changed."""
import argparse
import os
import struct

PT_LOAD = 1
SEGMENT = struct.Struct("<IIQQQQQQ")
HEADER_SIZE, PAGE = 64, 4096


def read_segments(dump):
    """The type, physical address, size and file offset of each."""
    header = os.pread(dump, HEADER_SIZE, 0)
    (start,), (count,) = struct.unpack_from("<Q", header, 32), struct.unpack_from("<H", header, 56)
    table = SEGMENT.iter_unpack(os.pread(dump, count * SEGMENT.size, start))
    return [(kind, address, size, offset) for kind, _, offset, _, address, size, _, _ in table]


def without_page(segments, page):
    for kind, address, size, offset in segments:
        if kind == PT_LOAD and address <= page < address + size:
            after = page + PAGE - address
            yield kind, address, page - address, offset
            yield kind, address + after, size - after, offset + after
        else:
            yield kind, address, size, offset


def elf_headers(dump, segments):
    header = bytearray(os.pread(dump, HEADER_SIZE, 0))
    struct.pack_into("<QQ", header, 32, HEADER_SIZE, 0)
    struct.pack_into("<HHHH", header, 56, len(segments), 0, 0, 0)
    offset = HEADER_SIZE + len(segments) * SEGMENT.size
    for kind, address, size, _ in segments:
        header += SEGMENT.pack(kind, 0, offset, 0, address, size, size, 0)
        offset += size
    return header


def copy(dump, out, offset, size):
    end = offset + size
    while offset < end:
        offset += os.sendfile(out, dump, offset, end - offset)


def number(text):
    return int(text, 0)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dump")
    parser.add_argument("out")
    parser.add_argument("--lime", action="store_true")
    parser.add_argument("--without", type=number, metavar="PHYSICAL")
    parser.add_argument("--write", type=number, nargs=2, metavar=("PHYSICAL", "U64"))
    parser.add_argument("--flip", type=number, metavar="PHYSICAL")
    parser.add_argument("--clear", type=number, nargs=2, metavar=("PHYSICAL", "SIZE"))
    options = parser.parse_args()
    dump = os.open(options.dump, os.O_RDONLY)
    out = os.open(options.out, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600)
    segments = read_segments(dump)
    if options.without:
        segments = list(without_page(segments, options.without & -PAGE))
    if options.lime:
        segments = [segment for segment in segments if segment[0] == PT_LOAD]
    else:
        os.write(out, elf_headers(dump, segments))
    for kind, address, size, offset in segments:
        if options.lime:
            os.write(out, struct.pack("<IIQQ8x", 0x4c694d45, 1, address, address + size - 1))
        start = os.lseek(out, 0, os.SEEK_CUR)
        copy(dump, out, offset, size)
        if options.write and kind == PT_LOAD and 0 <= options.write[0] - address < size:
            os.pwrite(out, struct.pack("<Q", options.write[1]), start + options.write[0] - address)
        if options.clear and kind == PT_LOAD and 0 <= options.clear[0] - address < size:
            os.pwrite(out, bytes(options.clear[1]), start + options.clear[0] - address)
        if options.flip and kind == PT_LOAD and 0 <= options.flip - address < size:
            byte, = os.pread(dump, 1, offset + options.flip - address)
            os.pwrite(out, bytes([byte ^ 0xff]), start + options.flip - address)


main()
