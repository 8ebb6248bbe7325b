# SPDX-License-Identifier: GPL-2.0-only
"""Where the kernel's loader has put each section of a module."""
from __future__ import annotations

from typing import NamedTuple

from .elf import Elf, SHF_ALLOC, SHF_EXECINSTR, SHF_WRITE, Section, Symbol, align_up
from .kernel import DATA, Module, RODATA, RO_AFTER_INIT, TEXT

PERCPU = ".data..percpu"
# arm64's loader sizes and fills these itself, so the file does not tell where they lie.
STUBS = (".plt", ".text.ftrace_trampoline")
# No pointer has such a value, on either architecture. Each module gets its own 4 GiB.
NOWHERE = 0x7180 << 48


class Loader(NamedTuple):
    """What differs between kernels. Both are names of sections, the first by their start."""
    dropped: tuple[str, ...]
    sealed: tuple[str, ...]
    has_sysfs: bool


def loader_of(kernel: Elf, is_running: bool) -> Loader:
    dropped = [".init", ".modinfo", "__version", PERCPU]
    sealed = [".data..ro_after_init", "__jump_table"]
    if not kernel.has_symbol("try_module_get"):  # It cannot unload modules.
        dropped.append(".exit")
    if kernel.has_symbol("module_mark_ro_after_init"):
        sealed.append(".static_call_sites")
    return Loader(tuple(dropped), tuple(sealed), is_running)


def group_of(loader: Loader, section: Section) -> int | None:
    if not section.flags & SHF_ALLOC or section.name.startswith(loader.dropped):
        return None
    if section.flags & SHF_EXECINSTR:
        return TEXT
    if section.name in loader.sealed:
        return RO_AFTER_INIT
    return DATA if section.flags & SHF_WRITE else RODATA


def address_in_sysfs(module: Module, section: Section) -> int:
    """Only root is told; others get 0, or a hash."""
    try:
        with open(f"/sys/module/{module.name}/sections/{section.name}") as file:
            address = int(file.read(), 16)
    except OSError:
        return 0
    return address if address >> 63 else 0


def section_addresses(loader: Loader, module: Module, sections: list[Section]) -> dict[int, int]:
    """Packs each group in the file's order, as the loader does."""
    addresses = {}
    ends = [group.start for group in module.groups]
    for number, section in enumerate(sections):
        group = group_of(loader, section)
        if section.name == PERCPU and module.percpu:
            addresses[number] = module.percpu
        if group is None:
            continue
        told = address_in_sysfs(module, section) if loader.has_sysfs else 0
        if section.name in STUBS and not told:
            continue
        addresses[number] = told or align_up(ends[group], section.alignment)
        ends[group] = addresses[number] + section.size
    return addresses


def with_freed_sections(module: Module, sections: list[Section],
                        addresses: dict[int, int]) -> dict[int, int]:
    """gdb leaves a section without an address at 0, where it would give NULL a name."""
    addresses = dict(addresses)
    end = NOWHERE + (module.generation % (1 << 20) << 32)
    for number, section in enumerate(sections):
        if section.flags & SHF_ALLOC and number not in addresses:
            addresses[number] = align_up(end, section.alignment)
            end = addresses[number] + section.size
    return addresses


def agrees_with_kernel(elf: Elf, addresses: dict[int, int], live: list[Symbol]) -> bool:
    placed = {(s.name, addresses[s.section] + s.value) for s in elf.symbols(set(addresses))}
    names = {name for name, _ in placed}
    return all((s.name, s.value) in placed for s in live if s.name in names)
