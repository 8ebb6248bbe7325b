# SPDX-License-Identifier: GPL-2.0-only
"""gdb's commands and messages."""
from __future__ import annotations

import re

import gdb


def quoted(word: str) -> str:
    return '"' + re.sub(r'(["\\])', r"\\\1", word) + '"'


def run(command: str) -> str:
    return gdb.execute(command, to_string=True) or ""


def warn(message: str) -> None:
    text = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in message)
    gdb.write(f"vmlinux-proc: {text}\n", gdb.STDERR)
