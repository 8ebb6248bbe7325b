#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Runs guest/seats.sh, with the second serial port that it needs.
# run: all @ends
set -euo pipefail
# shellcheck source=../vm/common.sh
. "$(dirname "$0")/../vm/common.sh"

select_kernel "$KERNEL"
port=isa-serial,index=1 name=ttyS1
[[ $DEB_ARCH == amd64 ]] || port=pci-serial name=ttyS0
exec "$VM/boot" --no-build --kernel "$KERNEL" --append console=tty2 \
	--qemu -chardev --qemu null,id=second \
	--qemu -device --qemu "$port,chardev=second" \
	-- env PLAIN_PORT=$name ONLY="${ONLY:-}" selftests/guest/seats.sh
