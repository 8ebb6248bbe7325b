/* SPDX-License-Identifier: GPL-2.0-only */
/* Code is on no list for a moment as it is made, and for longer before it is freed. */
#ifndef STATE_CODE_FLUX_H
#define STATE_CODE_FLUX_H

#include "state/walk.h"

/* Whether the kernel shows signs of being at such a point. */
bool code_is_in_flux(const struct facts *facts);

#endif
