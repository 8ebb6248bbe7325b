"""dumps.py FOLDER DEBUG_VMLINUX OPTION...: the rows for the dumps that `dumps` has taken."""
import sys

from measure import compare, compare_memory, run, timed

folder, debug_vmlinux, *options = sys.argv[1:]
FORMATS = {"elf": "ELF", "zlib": "zlib", "kdump-zlib": "flattened zlib"}
# The least that a user would ask of drgn: it names the modules, which takes types.
LIST_MODULES = """
import drgn, sys
from drgn.helpers.linux.list import list_for_each_entry
program = drgn.Program()
program.set_core_dump(sys.argv[1])
program.load_debug_info([sys.argv[2]])
modules = list_for_each_entry("struct module", program["modules"].address_of_(), "list")
assert [module.name.string_() for module in modules]
"""


def verify(name):
    return ("verify-vmlinux", "--strict", *options, "--live", f"{folder}/{name}")


for suffix, name in {**FORMATS, "lime": "LiME, no note"}.items():
    compare("native", f"Dump, {name} / snapshot", timed(*verify(f"512M.{suffix}")),
            timed(*verify("512M.snapshot")), 2)

for suffix, name in FORMATS.items():
    large, small = verify(f"8G.{suffix}"), verify(f"512M.{suffix}")
    compare("native", f"Dump, {name}, 8 GiB / 512 MiB", timed(*large), timed(*small), 1.5)
    compare_memory("native", f"Dump, {name}, 8 GiB / 512 MiB, memory",
                   run(*large)[1], run(*small)[1], 1.5)

# By itself, drgn cannot translate the addresses in QEMU's dump.
drgn = ("env", "DRGN_USE_LIBKDUMPFILE_FOR_ELF=1", "/usr/bin/python3", "-c", LIST_MODULES,
        f"{folder}/512M.elf", debug_vmlinux)
compare("native", "Dump, verify / drgn listing its modules", timed(*verify("512M.elf")),
        timed(*drgn), 0.5)
compare_memory("native", "Dump, verify / drgn, memory", run(*verify("512M.elf"))[1],
               run(*drgn)[1], 1)
