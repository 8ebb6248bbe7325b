/* SPDX-License-Identifier: GPL-2.0-only */
/* The code under the probes, which is what their slots hold copies of. */
#ifndef REPLAY_UNPROBED_H
#define REPLAY_UNPROBED_H

#include "replay/check.h"

/* Copies up to @size replayed bytes from @address, and returns how many there were. */
size_t copy_unprobed(const struct check *check, u64 address, u8 *code,
		     size_t size);

#endif
