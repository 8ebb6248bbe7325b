# SPDX-License-Identifier: GPL-2.0-only
"""The session on the live kernel or on a snapshot."""
from __future__ import annotations

import atexit
import os
import shutil
import tempfile

import gdb

from .console import printable, quoted, run, warn
from .disassembly import DisassembleCommand
from .elf import Elf, PT_LOAD, SHF_ALLOC, Span, write_symbol_file
from .kernel import CORE, KERNEL_NOTE, Kernel, NOTE_KERNEL, TEXT
from .modules import ModuleSymbols
from .patches import PatchesCommand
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
        whose = "snapshot's" if kernel.snapshot else "running"
        warn(f"{path} is not the image of the {whose} kernel, {kernel.release}: its build ID "
             "differs. Using the kernel's own symbols, which have no types or lines.")
    return "", 0


def load_kernel_symbols(kernel: Kernel, path: str) -> None:
    """Without the modules' symbols, which come and go."""
    live = Elf(kernel.executable)
    in_modules = {group for module in kernel.modules for group in module.groups}
    sections = {number: s for number, s in enumerate(live.sections())
                if s.flags & SHF_ALLOC and Span(s.address, s.size) not in in_modules}
    write_symbol_file(path, live.machine, sections, list(live.symbols(set(sections))))
    run(f"symbol-file {quoted(path)}")


class Session:
    def __init__(self, snapshot: str) -> None:
        self.snapshot = snapshot
        self.has_own_folders = False
        for setting in SETTINGS:
            run(f"set {setting}")
        # Whatever happens next, the bytes on disk must not pass for live ones.
        run("core-file")
        run("exec-file")
        kernel = Kernel(snapshot)
        scratch = tempfile.mkdtemp(prefix="vmlinux-proc.")
        atexit.register(shutil.rmtree, scratch, ignore_errors=True)
        vmlinux, first_segment = check_vmlinux(kernel)
        if not vmlinux:
            load_kernel_symbols(kernel, f"{scratch}/vmlinux")
        run(f"exec-file {quoted(kernel.executable)}")
        start_target(Target(kernel, first_segment), f"{scratch}/target")
        run(f"with suppress-cli-notifications -- target remote {scratch}/target")
        self.symbols = ModuleSymbols(scratch, kernel, vmlinux)
        self.symbols.update(kernel.modules)
        self.modules = kernel.modules
        reach = "code and data" if kernel.elf.path == CORE else "code and constants only"
        what = "Snapshot of kernel" if snapshot else "Live kernel"
        gdb.write(f"{what} {printable(kernel.release)}, slide {kernel.slide:#x}: {reach}.\n")

    def verifier_options(self) -> list[str]:
        options = ["--live", self.snapshot] if self.snapshot else []
        if self.snapshot or self.has_own_folders:
            for folder in filter(os.path.isdir, self.symbols.folders):
                options += ["--module-dir", folder]
        return options

    def follow_modules(self) -> None:
        modules = Kernel(self.snapshot).modules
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
                self.session.has_own_folders = True
            self.session.follow_modules()
        except (OSError, ValueError, gdb.error) as error:
            raise gdb.GdbError(f"Cannot list the modules: {error}.")
        for module, (_, origin) in sorted(symbols.loaded.items()):
            line = f"{module.groups[TEXT].start:#018x} {module.name:24} {origin}"
            gdb.write(printable(line) + "\n")


def attach(snapshot: str) -> None:
    """To the running kernel, if @snapshot is empty."""
    try:
        session = Session(snapshot)
    except (OSError, ValueError, gdb.error) as error:
        if snapshot:
            warn(f"cannot use {snapshot}: {error}. Take or copy the snapshot again.")
            return
        warn(f"cannot read the live kernel: {error}. It takes vmlinux_proc.ko loaded, and root "
             "or the user at the console. For root, vmlinux-patches works without.")
        PatchesCommand()
        return
    ModulesCommand(session)
    PatchesCommand(session.verifier_options)
    DisassembleCommand(session.verifier_options)
    if not snapshot:
        gdb.events.before_prompt.connect(session.before_prompt)
