# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# What the kasan kernel can tell after a test. On others, there is nothing to ask.

KMEMLEAK=/sys/kernel/debug/kmemleak

# kmemleak reports an object once it is five seconds old and was scanned before.
list_leaks() {
	sleep 6
	echo scan >$KMEMLEAK
	echo scan >$KMEMLEAK
	cat $KMEMLEAK
	echo clear >$KMEMLEAK
}

expect_no_leak() {
	[[ $KERNEL == kasan ]] || return 0
	list_leaks >leaks
	expect_equal '' "$(head -n 60 leaks)" leaks
	expect_match 'debug_locks: +1' /proc/lockdep_stats
}
