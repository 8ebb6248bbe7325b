#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Runs guest/timer.sh, with Debian's systemd unpacked for it.
# run: all 6.12
set -euo pipefail
# shellcheck source=../vm/common.sh
. "$(dirname "$0")/../vm/common.sh"

tree=$("$VM/fetch-tree" bookworm amd64 systemd)
exec "$VM/boot" --no-build --kernel "$KERNEL" -- \
	env SYSTEMD_TREE="$tree" ONLY="${ONLY:-}" selftests/guest/timer.sh
