/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * When most sites of one kind are wrong in the very same way, the kernel has more
 * likely learnt a new way to patch than been attacked in thousands of places.
 */
#ifndef CHECK_MODEL_MISMATCH_H
#define CHECK_MODEL_MISMATCH_H

#include "replay/verdict.h"

/*
 * Turns such findings into unconfirmed sites, with a gap that forbids a pass. A site
 * that is wrong in a way of its own stays a finding. Call before the tally.
 */
void doubt_the_model(struct verdict *verdict);

#endif
