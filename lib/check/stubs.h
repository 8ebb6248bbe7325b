/* SPDX-License-Identifier: GPL-2.0-only */
/* Compares ftrace's trampolines and the probes' slots with their templates. */
#ifndef CHECK_STUBS_H
#define CHECK_STUBS_H

#include "replay/check.h"

/* Call once the probes in the code are explained. */
void check_stubs(struct check *check, bool caught_patching);

#endif
