# SPDX-License-Identifier: GPL-2.0-only
"""Makes `gdb vmlinux /proc/vmlinux` work at live addresses; see docs/gdb.md."""


def _load_vmlinux_proc() -> None:
    """Leaves no name among gdb's scripts, no entry in their path and no bytecode on disk."""
    import os
    import sys
    script = os.path.realpath(__file__)
    saved = sys.path, sys.dont_write_bytecode
    sys.path, sys.dont_write_bytecode = [os.path.dirname(script), *sys.path], True
    try:
        from vmlinux_proc_gdb import startup
        startup.start(script)
    finally:
        sys.path, sys.dont_write_bytecode = saved


_load_vmlinux_proc()
del _load_vmlinux_proc
