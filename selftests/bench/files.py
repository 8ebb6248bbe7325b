"""The module's rows. Runs in the guest, in a folder that has ./copy and vp_c*.ko."""
import glob
import re
import subprocess

from measure import compare, segments, timed

LIVE = "/proc/vmlinux"


def reads(*arguments):
    return lambda: float(subprocess.check_output(["time-reads", *map(str, arguments)]))


def section(name):
    listing = subprocess.check_output(["readelf", "-SW", LIVE], text=True)
    fields = re.search(rf" {re.escape(name)} +\w+ +(\w+) (\w+) (\w+)", listing).groups()
    return [int(field, 16) for field in fields]


def headers_with(count):
    def measure():
        with open("/proc/modules") as loaded:
            names = [line.split()[0] for line in loaded]
        copies = sorted(name for name in names if name.startswith("vp_c"))
        wanted = count - (len(names) - len(copies))
        for path in sorted(glob.glob("vp_c*.ko"))[len(copies):wanted]:
            subprocess.check_call(["insmod", path])
        if copies[wanted:]:
            subprocess.check_call(["rmmod", *copies[wanted:]])
        return reads("headers", LIVE)()
    return measure


address, offset, size = section(".text")
in_kcore = next(at + address - start for start, length, at in segments("/proc/kcore")
                if start <= address < start + length)
_, symtab, symtab_size = section(".symtab")
_, strtab, strtab_size = section(".strtab")
objdump = "objdump", "--disassemble=kmem_cache_free"

compare("guest", "All kernel text / kcore", reads("range", LIVE, offset, size, 1),
        reads("range", "/proc/kcore", in_kcore, size, 1), 1 / 1.4)
compare("guest", "Symbol and string tables / kallsyms",
        reads("stream", LIVE, symtab, strtab + strtab_size - symtab),
        reads("stream", "/proc/kallsyms", 0, 1 << 40), 1 / 4)
compare("guest", "objdump of one function / on tmpfs", timed(*objdump, LIVE),
        timed(*objdump, "copy"), 1.25)
for name, start, length in ("symbol", symtab, symtab_size), ("string", strtab, strtab_size):
    compare("guest", f"4 KiB anywhere in the {name} table / at its start",
            reads("random", LIVE, start, length), reads("random", LIVE, start, 4096), 2)
for work, path in ("Two readers", LIVE), ("Floor: two readers on tmpfs", "copy"):
    one_reader, two_readers = (reads("range", path, offset, size, count) for count in (1, 2))
    compare("guest", f"{work}, for each copy / one", lambda: two_readers() / 2, one_reader, 1 / 1.8)
compare("guest", "Open and headers, 200 modules / 20", headers_with(200), headers_with(20), 10)
