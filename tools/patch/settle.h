/* SPDX-License-Identifier: GPL-2.0-only */
/* Deals with what the replay left: probes, and sites caught as they changed. */
#ifndef PATCH_SETTLE_H
#define PATCH_SETTLE_H

#include "patch/check.h"

void settle(struct check *check);

#endif
