/* SPDX-License-Identifier: GPL-2.0-only */
/* A pass has to be earned: each byte is compared, or lies in a gap with a reason. */
#ifndef CHECK_ACCOUNT_H
#define CHECK_ACCOUNT_H

#include "replay/verdict.h"

/* Adds a failed gap for each byte that is due, and in no area or gap of its object. */
void account_for_every_byte(struct verdict *verdict);

#endif
