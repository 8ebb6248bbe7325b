# SPDX-License-Identifier: GPL-2.0-only
"""The session on the live kernel, and its commands."""
from __future__ import annotations

import atexit
import os
import shutil
import subprocess
import tempfile

import gdb

from .console import quoted, run, warn
from .elf import Elf, PT_LOAD, SHF_ALLOC, Span, write_symbol_file
from .kernel import CORE, EXECUTABLE, KERNEL_NOTE, Kernel, NOTE_KERNEL, TEXT
from .modules import ModuleSymbols
from .target import Target, start_target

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
