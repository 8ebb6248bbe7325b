/* SPDX-License-Identifier: GPL-2.0-only */
/* Fetches the live bytes that an object is compared with. */
#ifndef REPLAY_LIVE_RANGES_H
#define REPLAY_LIVE_RANGES_H

#include "replay/check.h"

/* Makes areas of what can be compared of @range, and gaps of the rest. */
void add_live_range(struct check *check, struct object *object,
		    struct vp_range range, bool code);

#endif
