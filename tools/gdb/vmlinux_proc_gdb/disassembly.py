# SPDX-License-Identifier: GPL-2.0-only
"""The command vmlinux-disassemble: gdb's listing, with the marks of vmlinux-profile --annotate."""
from __future__ import annotations

import itertools
import re
from dataclasses import dataclass, field
from typing import Callable

import gdb

from .console import run, warn
from .patches import verify_with_best_image

USAGE = "Usage: vmlinux-disassemble [/MODIFIERS] FUNCTION | START,END | START,+LENGTH"
INSTRUCTION = re.compile(r"(?:   |=> )(0x[0-9a-f]+)\b")
HUNK_HEAD = re.compile(r"@@ .* @@ (.*)")
HUNK_LINE = re.compile(r"([-+])([0-9a-f]{16}):  ([0-9a-f]{2}(?: [0-9a-f]{2})*) *(.*)")
MARGIN = " " * 24


@dataclass
class Patch:
    cause: str
    on_disk: list[str] = field(default_factory=list)
    live: dict[int, bytes] = field(default_factory=dict)

    def remarks(self) -> str:
        """Runs of one instruction, such as padding, are counted."""
        runs = [(text, len(list(run))) for text, run in itertools.groupby(self.on_disk)]
        was = "; ".join(text if count == 1 else f"{text} ({count} times)" for text, count in runs)
        return f"{MARGIN}| {self.cause}\n{MARGIN}| on disk: {was}\n"


def parse_patches(diff: str) -> list[Patch]:
    patches: list[Patch] = []
    for line in diff.splitlines():
        head, side = HUNK_HEAD.match(line), HUNK_LINE.match(line)
        if head:
            patches.append(Patch(head[1]))
        elif side and side[1] == "-":
            patches[-1].on_disk.append(side[4] or side[3])
        elif side:
            patches[-1].live[int(side[2], 16)] = bytes.fromhex(side[3])
    return [patch for patch in patches if patch.live]


def address_in(line: str) -> int | None:
    match = INSTRUCTION.match(line)
    return int(match[1], 16) if match else None


def instructions_in(listing: str) -> list[str]:
    """Without source lines, of whose absence gdb speaks only the first time."""
    return [line for line in listing.splitlines() if address_in(line)]


def functions_at(addresses: list[int]) -> list[str]:
    places = (run(f"info symbol {address:#x}") for address in addresses)
    return sorted({place.split()[0] for place in places if " in section " in place})


def find_patches(options: list[str], functions: list[str]) -> list[Patch]:
    result = verify_with_best_image([*options, "--diff", "--", *functions])
    # A site that only root can confirm gets a warning, and the others their marks.
    if result.returncode not in (0, 1) and "could not be judged" not in result.stderr:
        raise gdb.GdbError(result.stderr.strip())
    for line in result.stdout.splitlines():
        if line.startswith("unchecked"):
            warn(line)
    return parse_patches(result.stdout)


def is_current(patch: Patch) -> bool:
    memory = gdb.selected_inferior()
    return all(bytes(memory.read_memory(address, len(code))) == code
               for address, code in patch.live.items())


def mark(listing: list[str], patches: list[Patch]) -> str:
    """A patch's remarks follow its first instruction."""
    patched = {address for patch in patches for address in patch.live}
    starts = {min(patch.live): patch for patch in patches}
    text = ""
    for line in listing:
        address = address_in(line)
        text += (" * " + line[3:] if address in patched else line) + "\n"
        if address in starts:
            text += starts[address].remarks()
    return text


class DisassembleCommand(gdb.Command):
    """Disassemble live code, with a * on each instruction that the kernel has patched.
Usage: vmlinux-disassemble [/MODIFIERS] FUNCTION | START,END | START,+LENGTH
It takes what "disassemble" takes. Under each patch it says why, and what is on disk."""

    def __init__(self, session_options: Callable[[], list[str]]) -> None:
        super().__init__("vmlinux-disassemble", gdb.COMMAND_DATA, gdb.COMPLETE_SYMBOL)
        self.session_options = session_options

    def invoke(self, argument: str, from_tty: bool) -> None:
        self.dont_repeat()
        if not argument:
            raise gdb.GdbError(USAGE)
        try:
            self.disassemble(f"disassemble {argument}")
        except gdb.error as error:
            raise gdb.GdbError(str(error))

    def disassemble(self, command: str) -> None:
        listing = run(command)
        addresses = [address for address in map(address_in, listing.splitlines()) if address]
        functions = functions_at(addresses)
        if not functions:
            raise gdb.GdbError("No function of the kernel or of a module is there.")
        patches = find_patches(self.session_options(), functions)
        patches = [patch for patch in patches if not patch.live.keys().isdisjoint(addresses)]
        gdb.write(mark(listing.splitlines(), patches))
        same = instructions_in(run(command)) == instructions_in(listing)
        if not same or not all(map(is_current, patches)):
            warn("the code changed meanwhile, so these marks may be wrong. Run it again.")
