/* SPDX-License-Identifier: GPL-2.0-only */
/* Judges where the function pointers among the variables, and the interrupts, now lead. */
#ifndef CHECK_POINTERS_H
#define CHECK_POINTERS_H

#include "replay/check.h"

/* Needs the map of code, and may read it again. */
void check_pointers(struct check *check);

#endif
