/* SPDX-License-Identifier: GPL-2.0-only */
/* The last word on an object's wrong bytes. */
#ifndef CHECK_UNEXPLAINED_H
#define CHECK_UNEXPLAINED_H

#include "replay/check.h"

/* Adds them as sites, with a hint where we may be the one at fault. */
void report_unexplained(struct check *check, struct object *object,
			bool caught_patching);

#endif
