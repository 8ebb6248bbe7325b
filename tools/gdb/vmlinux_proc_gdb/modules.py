# SPDX-License-Identifier: GPL-2.0-only
"""Modules' symbols: finding their files, and placing them at their live addresses."""
from __future__ import annotations

import os
import re
import shutil
import subprocess
from typing import Iterator, NamedTuple

import gdb

from .console import quoted, run, warn
from .elf import (Elf, SECTION, SECTION_ADDRESS_AT, SHF_ALLOC, SHF_EXECINSTR, SHF_WRITE, Section,
                  Span, Symbol, align_up, write_symbol_file)
from .kernel import DATA, EXECUTABLE, Module, RODATA, RO_AFTER_INIT, TEXT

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
    unpacker = UNPACKERS.get(os.path.splitext(path)[1])
    if not unpacker:
        return path
    with open(path, "rb") as packed, open(copy, "wb") as plain:
        subprocess.run([unpacker, "-dc"], stdin=packed, stdout=plain)
    return copy


def without_addresses(elf: Elf, copy: str) -> str:
    """If a section has an address, as in Linux 6.12, gdb puts all variables into .text."""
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
        if os.path.basename(beside) == release or os.path.exists(f"{beside}/modules.order"):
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
