# SPDX-License-Identifier: GPL-2.0-only
"""The guest's part of `hooks`: 2,000 BPF programs, and 200 network namespaces with XDP."""
import os
import statistics
import subprocess

from measure import ROUNDS, compare, report, timed

BPFTOOL = """bpftool --bpffs prog show; bpftool --bpffs link show; bpftool perf show
bpftool struct_ops show; bpftool cgroup tree /run/cgroups
for pid; do nsenter --target $pid --net bpftool net show; done"""


def median_check() -> float:
    return statistics.median([timed("verify-vmlinux")() for _ in range(1 + ROUNDS)][1:])


def add_namespace() -> str:
    holder = subprocess.Popen(["unshare", "--net", "load-bpf", "xdp_link", "lo"],
                              stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    assert holder.stdout and holder.stdout.readline()
    return str(holder.pid)


subprocess.check_call("mkdir /run/cgroups && mount -t cgroup2 none /run/cgroups && "
                      "mount -t bpf bpf /sys/fs/bpf", shell=True)
idle = median_check()
holders = [add_namespace() for _ in range(200)]
programs = len(holders)
while programs < 2000:
    folder = f"/sys/fs/bpf/{programs}"
    os.mkdir(folder)
    subprocess.check_call(["load-bpf", folder])
    programs += len(os.listdir(folder))
busy = median_check()
report("guest", f"Root's check, {programs:,} programs / idle",
       f"{busy * 1000:9.0f} ms against {idle * 1000:9.0f} ms", busy / idle, 1.5)
compare("guest", "--list hooks / bpftool", timed("verify-vmlinux", "--list", "hooks"),
        timed("sh", "-c", BPFTOOL, "sh", *holders), 0.5)
