# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# For scripts in a guest that is dumped. See host.sh.
# shellcheck source=../ktap.sh
. "$(dirname "${BASH_SOURCE[0]}")/../ktap.sh"
# shellcheck source=../verify.sh
. "$(dirname "${BASH_SOURCE[0]}")/../verify.sh"

exec {KEYBOARD}<"/dev/$CONSOLE"

# Through the kernel's log, where no other message can cut the line in two.
announce() {
	sync -f /out
	echo "<1>now $1" >/dev/kmsg
}

has_an_answer() {
	read -rt 0 -u "$KEYBOARD"
}

# Waits without running programs, so that the host finds the CPUs in the kernel.
hand_over() {
	announce "$1"
	read -r -u "$KEYBOARD"
}
