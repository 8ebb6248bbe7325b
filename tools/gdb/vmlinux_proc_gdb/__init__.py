# SPDX-License-Identifier: GPL-2.0-only
"""The gdb extension, which ../vmlinux-proc.py loads."""
