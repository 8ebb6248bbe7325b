# SPDX-License-Identifier: GPL-2.0-only
"""Makes `gdb vmlinux /proc/vmlinux` work at live addresses; see docs/gdb.md.

gdb fills the holes of a core from the files on disk, and buffers what it reads
from it. So the core gives way to a small read-only remote target, whose every
answer comes from the kernel at that moment, or is an error.
"""
from __future__ import annotations

import os
import re
import struct
import sys
from typing import Iterator, NamedTuple

import gdb

# All of gdb's scripts share one namespace. The end of this file restores it.
NAMES_OF_OTHERS = dict(globals())

EXECUTABLE = "/proc/vmlinux.exec"
CORE = "/proc/vmlinux.core"
OUR_CORES = ("/proc/vmlinux", CORE)
RESTARTED = "_vmlinux_proc_restarted"

# ELF: both architectures are 64-bit and little-endian.

HEADER = struct.Struct("<16sHHIQQQIHHHHHH")
SEGMENT = struct.Struct("<IIQQQQQQ")
SECTION = struct.Struct("<IIQQQQIIQQ")
SECTION_ADDRESS_AT = 16
SYMBOL = struct.Struct("<IBBHQQ")
ELF_MAGIC = b"\x7fELF\2\1\1"
ET_EXEC, PT_LOAD, PT_NOTE = 2, 1, 4
SHT_SYMTAB, SHT_STRTAB, SHT_NOTE, SHT_NOBITS = 2, 3, 7, 8
SHF_WRITE, SHF_ALLOC, SHF_EXECINSTR = 1, 2, 4
NOTE_BUILD_ID = (b"GNU", 3)


class Span(NamedTuple):
    start: int
    size: int

    def holds(self, address: int) -> bool:
        return 0 <= address - self.start < self.size


class Section(NamedTuple):
    name: str
    type: int
    flags: int
    address: int
    offset: int
    size: int
    link: int
    info: int
    alignment: int
    entry_size: int


class Symbol(NamedTuple):
    name: str
    info: int
    section: int
    value: int
    size: int


def string_at(table: bytes, offset: int = 0) -> str:
    return table[offset:table.index(0, offset)].decode(errors="backslashreplace")


def align_up(value: int, alignment: int) -> int:
    return value + -value % (alignment or 1)


class Elf:
    """An ELF file, read without a buffer. A bad one raises ValueError."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.file = open(path, "rb", buffering=0)
        (magic, _, self.machine, _, _, self.segments_at, self.sections_at, _, _, _,
         self.nr_segments, _, self.nr_sections, self.names_index) = \
            HEADER.unpack(self.read(0, HEADER.size))
        if not magic.startswith(ELF_MAGIC):
            raise ValueError(f"{path} is not a 64-bit ELF file")

    def read(self, offset: int, size: int) -> bytes:
        fits = size < 1 << 30 and offset < 1 << 62
        data = os.pread(self.file.fileno(), size, offset) if fits else b""
        if len(data) != size:
            raise ValueError(f"{self.path} is cut short")
        return data

    def segments(self, kind: int) -> list[tuple[Span, int]]:
        """Each one's addresses and its offset in the file."""
        table = self.read(self.segments_at, self.nr_segments * SEGMENT.size)
        return [(Span(row[3], row[5]), row[2])
                for row in SEGMENT.iter_unpack(table) if row[0] == kind]

    def sections(self) -> list[Section]:
        table = self.read(self.sections_at, self.nr_sections * SECTION.size)
        rows = list(SECTION.iter_unpack(table))
        if self.names_index >= len(rows):
            raise ValueError(f"{self.path} has no section names")
        names = self.read(*rows[self.names_index][4:6])
        return [Section(string_at(names, row[0]), *row[1:]) for row in rows]

    def notes(self) -> dict[tuple[bytes, int], Span]:
        """Where in the file the contents of each note lie, by owner and type."""
        areas = [Span(offset, span.size) for span, offset in self.segments(PT_NOTE)] or \
            [Span(s.offset, s.size) for s in self.sections() if s.type == SHT_NOTE]
        found = {}
        for area in areas:
            at = area.start
            while area.holds(at + 11):
                name_size, size, kind = struct.unpack("<III", self.read(at, 12))
                contents = at + 12 + align_up(name_size, 4)
                found[self.read(at + 12, name_size).rstrip(b"\0"), kind] = Span(contents, size)
                at = contents + align_up(size, 4)
        return found

    def build_id(self) -> str:
        return self.read(*self.notes().get(NOTE_BUILD_ID, Span(0, 0))).hex()

    def symbols(self, in_sections: set[int]) -> Iterator[Symbol]:
        sections = self.sections()
        for table in sections:
            if table.type != SHT_SYMTAB or table.link >= len(sections):
                continue
            rows = self.read(table.offset, table.size - table.size % SYMBOL.size)
            names = self.read(sections[table.link].offset, sections[table.link].size)
            # The kernel has 100,000 symbols: unpack only those that are wanted.
            for number, section in enumerate(memoryview(rows).cast("H")[3::12]):
                if section in in_sections:
                    name, info, _, _, value, size = SYMBOL.unpack_from(rows, number * SYMBOL.size)
                    yield Symbol(string_at(names, name), info, section, value, size)


def write_symbol_file(path: str, machine: int, sections: dict[int, Section],
                      symbols: list[Symbol]) -> None:
    """Writes an ELF file without contents, from some numbered sections of another."""
    numbers = {old: new for new, old in enumerate(sections, 1)}
    names = bytearray(1)

    def intern(name: str) -> int:
        offset = len(names)
        names.extend(name.encode() + b"\0")
        return offset

    symbols = sorted(symbols, key=lambda symbol: symbol.info >> 4)
    table = bytes(SYMBOL.size) + b"".join(
        SYMBOL.pack(intern(s.name), s.info, 0, numbers[s.section], s.value, s.size)
        for s in symbols)
    first_global = 1 + sum(s.info >> 4 == 0 for s in symbols)
    count = len(sections) + 3
    table_at = HEADER.size + count * SECTION.size
    headers = bytes(SECTION.size) + b"".join(
        SECTION.pack(intern(".text" if s.flags & SHF_EXECINSTR else ".rodata"), SHT_NOBITS,
                     s.flags, s.address, 0, s.size, 0, 0, 1, 0) for s in sections.values())
    headers += SECTION.pack(intern(".symtab"), SHT_SYMTAB, 0, 0, table_at, len(table),
                            count - 1, first_global, 8, SYMBOL.size)
    headers += SECTION.pack(intern(".strtab"), SHT_STRTAB, 0, 0, table_at + len(table),
                            len(names), 0, 0, 1, 0)
    with open(path, "wb") as file:
        file.write(HEADER.pack(ELF_MAGIC, ET_EXEC, machine, 1, 0, 0, HEADER.size, 0, HEADER.size,
                               0, 0, SECTION.size, count, count - 1) + headers + table + names)


# The live kernel. note.h has the layout of the notes.

NOTE_KERNEL = (b"VMLINUX_PROC", 0x56500001)
NOTE_MODULES = (b"VMLINUX_PROC", 0x56500003)
NOTE_PRESENT = (b"VMLINUX_PROC", 0x56500004)
NOTE_VERSION = 1
KERNEL_NOTE = struct.Struct("<IIQQ72s")
MODULE_NOTE = struct.Struct("<64s20sIQ8QQQ")
TEXT, RODATA, RO_AFTER_INIT, DATA = range(4)


class Module(NamedTuple):
    name: str
    build_id: str
    generation: int
    groups: tuple[Span, ...]
    percpu: int


def parse_module(note: bytes) -> Module:
    name, build_id, id_size, generation, *groups, percpu, _ = MODULE_NOTE.unpack(note)
    return Module(string_at(name), build_id[:id_size].hex(), generation,
                  tuple(map(Span, groups[::2], groups[1::2])), percpu)


class Kernel:
    """One open of our file. Its list of modules stays as it was at that moment."""

    def __init__(self) -> None:
        try:
            self.elf = Elf(CORE)
        except PermissionError:
            self.elf = Elf(EXECUTABLE)
        notes = self.elf.notes()
        version, _, self.slide, self.text, release = \
            KERNEL_NOTE.unpack_from(self.elf.read(*notes[NOTE_KERNEL]))
        if version != NOTE_VERSION:
            raise ValueError("vmlinux_proc.ko is newer than this extension; update it")
        self.release = string_at(release)
        self.presence_at = notes[NOTE_PRESENT].start
        table = self.elf.read(*notes[NOTE_MODULES])
        self.modules = [parse_module(table[at:at + MODULE_NOTE.size])
                        for at in range(0, len(table), MODULE_NOTE.size)]

    def still_has(self, module: int) -> bool:
        return self.elf.read(self.presence_at + module, 1) != b"\0"


def read_segments(elf: Elf, segments: list[tuple[Span, int]], wanted: Span) -> bytes:
    for span, offset in segments:
        if span.holds(wanted.start):
            skip = wanted.start - span.start
            return elf.read(offset + skip, min(wanted.size, span.size - skip))
    return b""


class Memory:
    """Our file first; for root, /proc/kcore has modules' variables and the heap."""

    def __init__(self, kernel: Kernel) -> None:
        self.kernel = kernel
        self.segments = kernel.elf.segments(PT_LOAD)
        end = max(span.start + span.size for span, _ in self.segments
                  if self.module_at(span.start) is None)
        self.image = Span(kernel.text, end - kernel.text)
        self.kcore: Elf | None = None
        if kernel.elf.path == CORE and os.access("/proc/kcore", os.R_OK):
            self.kcore = Elf("/proc/kcore")
            self.kcore_segments = self.kcore.segments(PT_LOAD)

    def module_at(self, address: int) -> int | None:
        for number, module in enumerate(self.kernel.modules):
            if any(group.holds(address) for group in module.groups):
                return number
        return None

    def read(self, address: int, size: int) -> bytes:
        """Up to the end of the page, where ownership can change; empty if unreadable."""
        wanted = Span(address, min(size, 4096 - address % 4096))
        data = read_segments(self.kernel.elf, self.segments, wanted)
        # What our file leaves out of the kernel's image is freed, or unsafe to read.
        if not data and self.kcore and not self.image.holds(address):
            data = read_segments(self.kcore, self.kcore_segments, wanted)
        module = self.module_at(address)
        return data if module is None or self.kernel.still_has(module) else b""


# The remote target, in a child process.

# gdb needs a program counter. The registers before it are "unavailable".
REGISTERS_BEFORE_PC = {62: 16, 183: 32}  # by ELF machine: x86-64, arm64
FIXED_ANSWERS = {"?": "S00", "qAttached": "1", "qSupported": "PacketSize=4000;QStartNoAckMode+",
                 "QStartNoAckMode": "OK", "D": "OK", "H": "OK", "T": "OK",
                 "c": "S00", "C": "S00", "s": "S00", "S": "S00"}
REFUSED_REQUESTS = "GMXPZ"


class Target:
    def __init__(self, kernel: Kernel, first_segment: int) -> None:
        self.memory = Memory(kernel)
        self.first_segment = first_segment

    def answer(self, request: str) -> str:
        name = re.split("[:,;]", request)[0] if request[:1] in "qQv" else request[0]
        if name == "m":
            address, size = (int(field, 16) for field in request[1:].split(","))
            return self.memory.read(address, size).hex() or "E0e"
        if name == "g":
            return "xx" * 8 * REGISTERS_BEFORE_PC[self.memory.kernel.elf.machine] + "00" * 8
        if name == "qOffsets":
            return f"TextSeg={self.first_segment:x}" if self.first_segment else ""
        if request == "qRcmd," + b"reopen".hex():
            self.memory = Memory(Kernel())
            return "OK"
        return "E01" if name and name in REFUSED_REQUESTS else FIXED_ANSWERS.get(name, "")

    def serve(self, connection: int) -> None:
        received, acknowledge = b"", b"+"
        while chunk := os.read(connection, 65536):
            received += chunk
            while packet := re.search(rb"\$([^#]*)#..", received):
                received = received[packet.end():]
                try:
                    reply = self.answer(packet[1].decode("latin-1")).encode()
                except (OSError, ValueError):
                    reply = b"E05"
                os.write(connection, b"%s$%s#%02x" % (acknowledge, reply, sum(reply) % 256))
                if packet[1] == b"QStartNoAckMode":
                    acknowledge = b""


def start_target(target: Target, path: str) -> None:
    """Not `target remote | PROGRAM`: that loses the terminal, which can be what grants access."""
    import signal
    import socket
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(path)
        listener.listen(1)
        if os.fork():
            return
        try:
            signal.signal(signal.SIGINT, signal.SIG_IGN)
            listener.settimeout(600)
            connection, _ = listener.accept()
            os.unlink(path)
            target.serve(connection.fileno())
        finally:
            os._exit(0)


# Modules' symbols.

MODULE_FILE = re.compile(r"(.+)\.ko(\.debug)?(\.gz|\.xz|\.zst)?")
UNPACKERS = {".gz": "gzip", ".xz": "xz", ".zst": "zstd"}
NOT_LOADED = (".modinfo", "__versions", "__version_ext_crcs", "__version_ext_names",
              ".data..percpu")
SEALED = (".data..ro_after_init", "__jump_table")


def group_of(section: Section) -> int | None:
    if not section.flags & SHF_ALLOC or section.name in NOT_LOADED or \
            section.name.startswith(".init"):
        return None
    if section.flags & SHF_EXECINSTR:
        return TEXT
    if section.name in SEALED:
        return RO_AFTER_INIT
    return DATA if section.flags & SHF_WRITE else RODATA


def section_addresses(module: Module, sections: list[Section]) -> dict[int, int]:
    """Packs each group in the file's order, as the loader does. Only root can ask sysfs."""
    addresses = {}
    ends = [group.start for group in module.groups]
    for number, section in enumerate(sections):
        group = group_of(section)
        if section.name == ".data..percpu":
            addresses[number] = module.percpu
        if group is None:
            continue
        address = align_up(ends[group], section.alignment)
        try:
            with open(f"/sys/module/{module.name}/sections/{section.name}") as file:
                told = int(file.read(), 16)
            address = told if told >> 63 else address
        except OSError:
            pass
        addresses[number] = address
        ends[group] = address + section.size
    return addresses


def agrees_with_kernel(elf: Elf, addresses: dict[int, int], live: list[Symbol]) -> bool:
    placed = {(s.name, addresses[s.section] + s.value) for s in elf.symbols(set(addresses))}
    names = {name for name, _ in placed}
    return all((s.name, s.value) in placed for s in live if s.name in names)


def index_module_files(folders: list[str]) -> dict[str, list[str]]:
    files: dict[str, list[str]] = {}
    for top in folders:
        for folder, _, names in os.walk(top):
            for match in filter(None, map(MODULE_FILE.fullmatch, names)):
                # Installed modules that are compressed are stripped: not worth unpacking.
                if not (match[3] and top.startswith("/lib/modules/")):
                    files.setdefault(match[1].replace("-", "_"), []).append(
                        os.path.join(folder, match[0]))
    return files


def unpacked(path: str, copy: str) -> str:
    import subprocess
    unpacker = UNPACKERS.get(os.path.splitext(path)[1])
    if not unpacker:
        return path
    with open(path, "rb") as packed, open(copy, "wb") as plain:
        subprocess.run([unpacker, "-dc"], stdin=packed, stdout=plain)
    return copy


def without_addresses(elf: Elf, copy: str) -> str:
    """If a section has an address, as in Linux 6.12, gdb puts all variables into .text."""
    import shutil
    numbers = [number for number, section in enumerate(elf.sections()) if section.address]
    if not numbers:
        return elf.path
    if elf.path != copy:
        shutil.copyfile(elf.path, copy)
    with open(copy, "r+b") as file:
        for number in numbers:
            file.seek(elf.sections_at + number * SECTION.size + SECTION_ADDRESS_AT)
            file.write(bytes(8))
    return copy


def quoted(word: str) -> str:
    return '"' + re.sub(r'(["\\])', r"\\\1", word) + '"'


def run(command: str) -> str:
    return gdb.execute(command, to_string=True) or ""


def warn(message: str) -> None:
    text = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in message)
    gdb.write(f"vmlinux-proc: {text}\n", gdb.STDERR)


class SymbolFile(NamedTuple):
    path: str
    origin: str


class ModuleSymbols:
    """Keeps a symbol file in gdb for each module: its own, or one made from kallsyms."""

    def __init__(self, scratch: str, release: str, vmlinux: str) -> None:
        self.scratch = scratch
        self.debug_roots = str(gdb.parameter("debug-file-directory")).split(":")
        beside = os.path.dirname(vmlinux)
        self.folders = [f"{root}/lib/modules/{release}"
                        for root in [*self.debug_roots, os.path.dirname(beside)] if root != "/"]
        if os.path.exists(f"{beside}/modules.order"):
            self.folders.append(beside)
        self.folders.append(f"/lib/modules/{release}")
        self.files: dict[str, list[str]] | None = None
        self.loaded: dict[Module, SymbolFile] = {}

    def add_folders(self, folders: list[str]) -> None:
        self.folders[:0] = folders
        self.files = None
        self.keep_only([])

    def keep_only(self, modules: list[Module]) -> None:
        for module in set(self.loaded) - set(modules):
            path = self.loaded.pop(module).path
            # gdb knows the file by its real path; the user may have removed it already.
            for name in [each.filename for each in gdb.objfiles() if each.username == path]:
                run(f"remove-symbol-file {quoted(name or path)}")
            if os.path.dirname(path) == self.scratch:
                os.unlink(path)

    def update(self, modules: list[Module]) -> None:
        self.keep_only(modules)
        new = [module for module in modules if module not in self.loaded]
        if not new:
            return
        live = Elf(EXECUTABLE)
        sections = live.sections()
        owners = {number: module for number, section in enumerate(sections) for module in new
                  if section.size and Span(section.address, section.size) in module.groups}
        symbols: dict[Module, list[Symbol]] = {module: [] for module in new}
        for symbol in live.symbols(set(owners)):
            symbols[owners[symbol.section]].append(symbol)
        for module in new:
            own = {n: sections[n] for n, owner in owners.items() if owner is module}
            self.loaded[module] = self.add_own_file(module, symbols[module]) or \
                self.add_live_symbols(module, live.machine, own, symbols[module])

    def candidates(self, module: Module) -> Iterator[str]:
        for root in self.debug_roots:
            yield f"{root}/.build-id/{module.build_id[:2]}/{module.build_id[2:]}.debug"
        if self.files is None:
            self.files = index_module_files(self.folders)
        yield from self.files.get(module.name, [])

    def add_own_file(self, module: Module, live: list[Symbol]) -> SymbolFile | None:
        copy = f"{self.scratch}/{module.name}.ko"
        for path in filter(os.path.isfile, self.candidates(module)):
            try:
                elf = Elf(unpacked(path, copy))
                return SymbolFile(self.add_file(module, elf, live, copy), path)
            except (OSError, ValueError, gdb.error) as error:
                warn(f"not using {path}: {error}.")
        return None

    def add_file(self, module: Module, elf: Elf, live: list[Symbol], copy: str) -> str:
        if not module.build_id or elf.build_id() != module.build_id:
            raise ValueError(f"its build ID is not that of the loaded {module.name}")
        sections = elf.sections()
        addresses = section_addresses(module, sections)
        if not agrees_with_kernel(elf, addresses, live):
            raise ValueError("cannot tell where its sections were loaded")
        path = without_addresses(elf, copy)
        run(f"add-symbol-file {quoted(path)} " + " ".join(
            f"-s {quoted(sections[number].name)} {address:#x}"
            for number, address in addresses.items() if sections[number].size))
        return path

    def add_live_symbols(self, module: Module, machine: int, sections: dict[int, Section],
                         symbols: list[Symbol]) -> SymbolFile:
        path = f"{self.scratch}/{module.name}"
        write_symbol_file(path, machine, sections, symbols)
        run(f"add-symbol-file {quoted(path)}")
        return SymbolFile(path, "(kallsyms)")


# The session and its commands.

SETTINGS = ("confirm off", "code-cache off", "stack-cache off", "trust-readonly-sections off",
            "may-write-memory off", "may-insert-breakpoints off", "may-call-functions off",
            "print inferior-events off", "remotetimeout 600")


def check_vmlinux(kernel: Kernel) -> tuple[str, int]:
    """Returns the user's vmlinux, if it is of use, and where its first segment is now."""
    path = gdb.selected_inferior().progspace.filename
    if path and not path.startswith("/proc/vmlinux"):
        vmlinux = Elf(path)
        if vmlinux.build_id() == kernel.elf.build_id():
            # A copy of the live file, perhaps of another boot, has a slide already.
            note = vmlinux.notes().get(NOTE_KERNEL)
            old_slide = KERNEL_NOTE.unpack_from(vmlinux.read(*note))[2] if note else 0
            first_segment = vmlinux.segments(PT_LOAD)[0][0].start
            return path, first_segment + kernel.slide - old_slide
        warn(f"{path} is not the image of the running kernel, {kernel.release}: its build ID "
             "differs. Using the kernel's own symbols, which have no types or lines.")
    return "", 0


def load_kernel_symbols(kernel: Kernel, path: str) -> None:
    """Without the modules' symbols, which come and go."""
    live = Elf(EXECUTABLE)
    in_modules = {group for module in kernel.modules for group in module.groups}
    sections = {number: s for number, s in enumerate(live.sections())
                if s.flags & SHF_ALLOC and Span(s.address, s.size) not in in_modules}
    write_symbol_file(path, live.machine, sections, list(live.symbols(set(sections))))
    run(f"symbol-file {quoted(path)}")


class Session:
    def __init__(self) -> None:
        import atexit
        import shutil
        import tempfile
        for setting in SETTINGS:
            run(f"set {setting}")
        # Whatever happens next, the bytes on disk must not pass for live ones.
        run("core-file")
        run("exec-file")
        kernel = Kernel()
        scratch = tempfile.mkdtemp(prefix="vmlinux-proc.")
        atexit.register(shutil.rmtree, scratch, ignore_errors=True)
        self.vmlinux, first_segment = check_vmlinux(kernel)
        if not self.vmlinux:
            load_kernel_symbols(kernel, f"{scratch}/vmlinux")
        run(f"exec-file {EXECUTABLE}")
        start_target(Target(kernel, first_segment), f"{scratch}/target")
        run(f"with suppress-cli-notifications -- target remote {scratch}/target")
        self.symbols = ModuleSymbols(scratch, kernel.release, self.vmlinux)
        self.symbols.update(kernel.modules)
        self.modules = kernel.modules
        reach = "code and data" if kernel.elf.path == CORE else "code and constants only"
        gdb.write(f"Live kernel {kernel.release}, slide {kernel.slide:#x}: {reach}.\n")

    def follow_modules(self) -> None:
        modules = Kernel().modules
        if modules != self.modules:
            run("monitor reopen")
            self.modules = modules
        self.symbols.update(modules)

    def before_prompt(self) -> None:
        try:
            self.follow_modules()
        except (OSError, ValueError, gdb.error):
            pass  # Access has ended, as the next read will say.


class ModulesCommand(gdb.Command):
    """Bring the modules' symbols up to date, and list the files they come from.
Usage: vmlinux-modules [DIRECTORY...]
Each DIRECTORY is searched for .ko files, ahead of the usual places."""

    def __init__(self, session: Session) -> None:
        super().__init__("vmlinux-modules", gdb.COMMAND_FILES, gdb.COMPLETE_FILENAME)
        self.session = session

    def invoke(self, argument: str, from_tty: bool) -> None:
        self.dont_repeat()
        symbols = self.session.symbols
        folders = [os.path.abspath(os.path.expanduser(f)) for f in gdb.string_to_argv(argument)]
        for folder in folders:
            if not os.path.isdir(folder):
                raise gdb.GdbError(f"{folder} is not a directory.")
        try:
            if folders:
                symbols.add_folders(folders)
            self.session.follow_modules()
        except (OSError, ValueError, gdb.error) as error:
            raise gdb.GdbError(f"Cannot list the modules: {error}.")
        for module, (_, origin) in sorted(symbols.loaded.items()):
            gdb.write(f"{module.groups[TEXT].start:#018x} {module.name:24} {origin}\n")


class PatchesCommand(gdb.Command):
    """Show the sites at which the kernel has patched a function, and why.
Usage: vmlinux-patches [OPTION...] FUNCTION...
This runs "verify-vmlinux --diff", which gets the options too."""

    def __init__(self, session: Session) -> None:
        super().__init__("vmlinux-patches", gdb.COMMAND_DATA, gdb.COMPLETE_SYMBOL)
        self.session = session

    def invoke(self, argument: str, from_tty: bool) -> None:
        import subprocess
        self.dont_repeat()
        words = list(gdb.string_to_argv(argument))
        if not words:
            raise gdb.GdbError("Usage: vmlinux-patches [OPTION...] FUNCTION...")
        # gdb's file may hold symbols only, so it is the second choice.
        choices: list[list[str]] = [[]]
        if self.session.vmlinux:
            choices.append(["--vmlinux", self.session.vmlinux])
        complaints: list[str] = []
        for choice in choices:
            try:
                result = subprocess.run(["verify-vmlinux", "--diff", *choice, *words],
                                        capture_output=True, text=True, errors="replace")
            except OSError as error:
                raise gdb.GdbError(f"Cannot run verify-vmlinux: {error.strerror}. Is it on PATH?")
            if result.returncode in (0, 1):
                gdb.write(result.stdout + result.stderr)
                return
            complaints.append(result.stderr.strip())
        raise gdb.GdbError(complaints[0])


def attach() -> None:
    try:
        session = Session()
    except (OSError, ValueError, gdb.error) as error:
        warn(f"cannot read the live kernel: {error}. It takes vmlinux_proc.ko loaded, and root "
             "or the user at the console.")
        return
    ModulesCommand(session)
    PatchesCommand(session)
    gdb.events.before_prompt.connect(session.before_prompt)


# Start-up.

# gdb takes any unambiguous start of an option's name, after one dash or two.
OPTIONS_WITH_VALUE = (
    "annotate b baud cd command core D data-directory directory early-init-command "
    "early-init-eval-command eiex eix eval-command ex exec iex init-command init-eval-command "
    "interpreter ix l pid se symbols tty ui x").split()


def is_our_core(path: str) -> bool:
    return os.path.realpath(path) in OUR_CORES


def find_core_argument(words: list[str]) -> slice | None:
    """Which words of gdb's command line give it one of our files as the core."""
    files, at = [], 1
    while at < len(words):
        first = at
        name, equals, value = words[at].lstrip("-").partition("=")
        if not words[at].startswith("-"):
            files.append(at)
        elif len(name) > 1 and "args".startswith(name):
            return None
        elif name and any(option.startswith(name) for option in OPTIONS_WITH_VALUE):
            if not equals:
                at += 1
                value = "".join(words[at:at + 1])
            if name in ("c", "cor", "core"):
                return slice(first, at + 1) if is_our_core(value) else None
        at += 1
    if len(files) > 1 and is_our_core(words[files[1]]):
        return slice(files[1], files[1] + 1)
    return None


def restart_without_core(words: list[str], core: slice) -> None:
    """No event comes between gdb's loading of the core and the user's commands."""
    del words[core]
    words[1:1] = ["-q", "-ex", f"set ${RESTARTED} = 1", "-x", os.path.abspath(__file__)]
    gdb.flush()
    sys.stdout.flush()
    os.execv(os.readlink("/proc/self/exe"), words)


def start() -> None:
    core = re.search(r"core dump file:\s*`(.*)', ", run("info target"))
    if gdb.convenience_variable(RESTARTED) is not None:
        gdb.set_convenience_variable(RESTARTED, None)
        attach()
    elif core and is_our_core(core[1]):
        attach()
    elif not gdb.selected_inferior().pid:
        with open("/proc/self/cmdline", "rb") as file:
            words = [os.fsdecode(word) for word in file.read().split(b"\0")[:-1]]
        argument = find_core_argument(words)
        if argument and gdb.objfiles():
            attach()  # gdb has failed to open the core, and would show the disk's bytes.
        elif argument:
            restart_without_core(words, argument)


def leave_no_names(names: dict[str, object], before: dict[str, object]) -> None:
    names.clear()
    names.update(before)


if __name__ == "__main__":
    leave_no_names(globals(), NAMES_OF_OTHERS)
    __import__("runpy").run_path(__file__, run_name="vmlinux_proc")
else:
    start()
