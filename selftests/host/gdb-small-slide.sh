#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Runs the gdb extension's tests at a slide of 2 MiB, where link-time and live
# addresses overlap. No boot option picks the slide, so a copy of the boot image
# gets a decompressor that always draws slot 1. The kernel itself is unchanged.
# run: all 6.1
set -euo pipefail
# shellcheck source=../vm/common.sh
. "$(dirname "$0")/../vm/common.sh"

select_kernel "$KERNEL"
locate_kernel
image=$(mktemp)
trap 'rm -f "$image"' EXIT

python3 - "$KERNEL_ROOT/boot/vmlinuz-$RELEASE" "$image" <<'EOF'
import sys

SLOTS = "48c1e915"  # shr $21, %rcx
DRAW = bytes.fromhex(SLOTS + "4883c101 48f7f1")  # add $1, %rcx; div %rcx
FIXED = bytes.fromhex(SLOTS + "ba01000000 6690")  # mov $1, %edx; nop
with open(sys.argv[1], "rb") as original, open(sys.argv[2], "wb") as copy:
    image = original.read()
    if image.count(DRAW) != 1:
        sys.exit("find_random_virt_addr() is compiled differently here; update DRAW.")
    copy.write(image.replace(DRAW, FIXED))
EOF

"$VM/boot" --no-build --kernel "$KERNEL" --qemu -kernel --qemu "$image" -- \
	env SLIDE=0x200000 selftests/guest/gdb-extension.sh
