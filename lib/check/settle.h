/* SPDX-License-Identifier: GPL-2.0-only */
/* Deals with what the replay left: probes, and sites caught as they changed. */
#ifndef CHECK_SETTLE_H
#define CHECK_SETTLE_H

#include "replay/check.h"

/* Returns whether a site may have been caught half-written, with no way to look again. */
bool settle(struct check *check);

#endif
