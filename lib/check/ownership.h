/* SPDX-License-Identifier: GPL-2.0-only */
/* Every executable byte must have an owner. */
#ifndef CHECK_OWNERSHIP_H
#define CHECK_OWNERSHIP_H

#include "replay/check.h"

/* Fills in the verdict's map of code, or says why not. Each call looks afresh. */
void read_code_map(struct check *check);
/* Adds a site for each range of that map that has no owner. */
void report_unowned_code(struct check *check);

#endif
