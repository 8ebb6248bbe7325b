# SPDX-License-Identifier: GPL-2.0-only
"""Takes control of its logind session, as a compositor does, and keeps it."""
import ctypes
import os
import signal
import sys

systemd = ctypes.CDLL("libsystemd.so.0")
bus = ctypes.c_void_p()
result = systemd.sd_bus_open_system(ctypes.byref(bus))
if result >= 0:
    result = systemd.sd_bus_call_method(
        bus, b"org.freedesktop.login1", b"/org/freedesktop/login1/session/self",
        b"org.freedesktop.login1.Session", b"TakeControl", None, None, b"b", 0)
print("in control" if result >= 0 else f"failed: {os.strerror(-result)}", flush=True)
if result < 0:
    sys.exit(1)
signal.pause()
