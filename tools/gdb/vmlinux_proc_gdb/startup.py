# SPDX-License-Identifier: GPL-2.0-only
"""Decides whether this run of gdb is on the live kernel, and leaves any other alone."""
from __future__ import annotations

import os
import re
import sys

import gdb

from .console import run

OUR_CORES = ("/proc/vmlinux", "/proc/vmlinux.core")
RESTARTED = "_vmlinux_proc_restarted"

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


def restart_without_core(words: list[str], core: slice, script: str) -> None:
    """No event comes between gdb's loading of the core and the user's commands."""
    del words[core]
    words[1:1] = ["-q", "-ex", f"set ${RESTARTED} = 1", "-x", script]
    gdb.flush()
    sys.stdout.flush()
    os.execv(os.readlink("/proc/self/exe"), words)


def attach() -> None:
    from . import session  # Only now, so that other uses of gdb start as fast as before.
    session.attach()


def start(script: str) -> None:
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
            restart_without_core(words, argument, script)
