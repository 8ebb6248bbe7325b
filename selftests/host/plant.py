# SPDX-License-Identifier: GPL-2.0-only
"""plant.py SNAPSHOT VERIFY-COMMAND...: plants 1,000 seeded changes, and looks for each.

With the state, each must be unexplained at its address. Without it, so must each that is
not a legal form, unless it leads into nameless memory and is listed as unconfirmed.
A kernel that lacks CONFIG_KALLSYMS_ALL never has the state.
"""
import collections
import json
import random
import struct
import subprocess
import sys

from live_file import LiveFile

BATCHES, PER_BATCH, APART = 5, 200, 64
# Code with no probe, and zeros for padding, are right as they are on disk.
RIGHT_AS_ON_DISK = ("kprobe", "boot-leftover")
Plant = collections.namedtuple("Plant", "kind address new legal_form")
snapshot, command = sys.argv[1], sys.argv[2:]
rng = random.Random(20261225)


def verify(path, *options):
    run = subprocess.run(command + ["--json", "--live", path, *options], stdout=subprocess.PIPE)
    return run.returncode, json.loads(run.stdout)


def span(site):
    start = int(site["address"], 16)
    return range(start, start + site.get("size", len(site.get("live", "")) // 2))


def read_symbols():
    listing = subprocess.check_output(["readelf", "-sW", snapshot], text=True)
    rows = (line.split() for line in listing.splitlines())
    return [(int(row[1], 16), int(row[2], 0), row[3], row[7]) for row in rows
            if len(row) == 8 and row[3] in ("FUNC", "OBJECT") and row[2] != "0"]


status, summary = verify(snapshot)
assert status == 0, summary
_, report = verify(snapshot, "--diff", "--only", ",".join(summary["summary"]["mechanisms"]))
has_state = not any("KALLSYMS_ALL" in gap["reason"] for gap in summary["unchecked"])
clean = LiveFile(snapshot)
sites = collections.defaultdict(list)
for entry in report["sites"]:
    sites[entry["mechanism"]].append(entry)
sites.pop("pointer", None)  # these are variables, which a snapshot keeps in a note
kernel_code = [range(start, start + size) for start, size, _, code in clean.segments
               if code and size > 4 << 20]
modules = {int(s["address"], 16) - s["offset"] for s in report["sites"]
           if s["module"] and s["symbol"]}
symbols = read_symbols()
functions = [s for s in symbols if s[2] == "FUNC" and s[1] > 32
             and any(s[0] in code for code in kernel_code)]
function_starts = {s[0] for s in symbols if s[2] == "FUNC"}
pools = {
    "function": functions,
    "rodata": [s for s in symbols if s[2] == "OBJECT"],
    "module": [s for s in symbols if s[0] in modules],
}


def flipped(address):
    return bytes([clean.read(address, 1)[0] ^ rng.randrange(1, 256)])


def branch(address, target, call):
    if clean.is_arm64:
        return struct.pack("<I", 0x14000000 | call << 31 | (target - address) // 4 % 2**26)
    return struct.pack("<BI", 0xe8 if call else 0xe9, (target - address - 5) % 2**32)


def any_byte(kind):
    start, size, _, _ = rng.choice(pools[kind])
    address = start + rng.randrange(size)
    return Plant(f"byte in {kind}", address, flipped(address), False)


def padding():
    address = rng.choice(functions)[0] - 1
    return Plant("byte before a function", address, flipped(address), False)


def breakpoint_without_probe():
    address = rng.choice(functions)[0] + rng.randrange(4, 8) * 4
    new = struct.pack("<I", 0xd4200080) if clean.is_arm64 else b"\xcc"
    return Plant("breakpoint with no probe", address, new, False)


def pointer(kind, change):
    while len(span(site := rng.choice(sites["relocation"]))) != 8:
        pass
    value = change(int.from_bytes(bytes.fromhex(site["live"]), "little"))
    return Plant(kind, span(site).start, struct.pack("<Q", value % 2**64), is_guessed(site))


def is_guessed(site):
    return site["checked"] == "form"


def off_by_a_page():
    site = rng.choice(sites["relocation"])
    value = int.from_bytes(bytes.fromhex(site["live"])[:4], "little") + 4096
    return Plant("relocation off by a page", span(site).start, struct.pack("<I", value % 2**32),
                 is_guessed(site))


def to_another_function(mechanism, call, legal_form):
    site = rng.choice(sites[mechanism])
    address, size = span(site).start, len(span(site))
    new = branch(address, rng.choice(functions)[0], call)
    if size == 2:
        new = bytes([0xeb, rng.randrange(256)])
    legal_form |= "tracer is" in site["detail"] or (size == 2 and new.hex() == site["disk"])
    return Plant(f"{mechanism} to the wrong place", address, new[:size], legal_form)


def branches_to_function(site, address, new):
    code = bytearray.fromhex(site["live"])
    code[address - span(site).start] = new[0]
    if clean.is_arm64 or len(code) != 5 or code[0] not in (0xe8, 0xe9):
        return False
    return span(site).stop + int.from_bytes(code[1:], "little", signed=True) in function_starts


def in_site(mechanism):
    site = rng.choice(sites[mechanism])
    address = rng.choice(span(site))
    # Without the state, a value that all its sites agree on is legal: some have one site.
    lone = mechanism in ("runtime-const", "alternative", "paravirt") or "ops" in site["detail"]
    new = flipped(address)
    on_disk = bytes.fromhex(site["disk"])[address - span(site).start:]
    if mechanism in RIGHT_AS_ON_DISK and on_disk.startswith(new):
        return in_site(mechanism)
    # Without the state, a static call may lead to any function, and a byte can hit one.
    lucky = mechanism == "static-call" and branches_to_function(site, address, new)
    return Plant(f"byte in a {mechanism} site", address, new, lone or lucky)


def undone(mechanism):
    site = rng.choice([site for site in sites[mechanism][:2000] if not is_guessed(site)])
    return Plant(f"{mechanism} undone", span(site).start, bytes.fromhex(site["disk"]), True)


makers = [lambda kind=kind: any_byte(kind) for kind in pools if pools[kind] for _ in range(3)]
makers += [padding, breakpoint_without_probe, off_by_a_page,
           lambda: pointer("pointer to another function", lambda _: rng.choice(functions)[0])]
makers += [lambda name=name, call=call, legal=legal: to_another_function(name, call, legal)
           for name, call, legal in [("ftrace", True, False), ("jump-label", False, False),
                                     ("static-call", True, True), ("paravirt", True, True),
                                     ("return", False, False), ("retpoline", True, False),
                                     ("call-depth", True, False), ("kprobe", False, False),
                                     ("livepatch", True, False), ("bpf", True, False)]
           if name in sites]
makers += [lambda name=name: in_site(name) for name in sites]
makers += [lambda name=name: undone(name) for name in sites
           if has_state and name not in RIGHT_AS_ON_DISK]


def choose_batch():
    plants, taken = [], set()
    while len(plants) < PER_BATCH:
        plant = rng.choice(makers)()
        cells = set(range(plant.address // APART - 1,
                          (plant.address + len(plant.new)) // APART + 2))
        try:
            old = clean.read(plant.address, len(plant.new))
        except StopIteration:
            continue
        if old != plant.new and not cells & taken:
            plants.append(plant)
            taken |= cells
    return plants


def changed_bytes(plant):
    old = clean.read(plant.address, len(plant.new))
    return {plant.address + i for i in range(len(old)) if old[i] != plant.new[i]}


def missed(live, plants, *keys):
    live.save("planted")
    status, result = verify("planted")
    assert status == 1, result.get("error")
    reported = {address for key in keys for site in result[key] if len(span(site)) < 1 << 20
                for address in span(site)}
    return [plant for plant in plants if not changed_bytes(plant) & reported]


misses, kinds, illegal = [], collections.Counter(), 0
for _ in range(BATCHES):
    batch = choose_batch()
    kinds.update(plant.kind for plant in batch)
    planted = LiveFile(snapshot)
    for each in batch:
        planted.write(each.address, each.new)
    if has_state:
        misses += [("root", plant) for plant in missed(planted, batch, "sites")]

    batch = [plant for plant in batch if not plant.legal_form]
    illegal += len(batch)
    planted = LiveFile(snapshot)
    if has_state:
        planted.hide_state()
    for each in batch:
        planted.write(each.address, each.new)
    misses += [("user", plant) for plant in missed(planted, batch, "sites", "unchecked")]

print(f"{sum(kinds.values())} changes of {len(kinds)} kinds in {', '.join(sorted(sites))}; "
      f"{illegal} are no legal form; {len(misses)} missed")
for reader, each in misses:
    print(f"{reader} missed: {each.kind} at {each.address:#x}: {each.new[:16].hex()}")
sys.exit(bool(misses))
