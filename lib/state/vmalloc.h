/* SPDX-License-Identifier: GPL-2.0-only */
/* The kernel's record of its vmalloc areas, as /proc/vmallocinfo prints it. */
#ifndef STATE_VMALLOC_H
#define STATE_VMALLOC_H

#include "state/walk.h"

/* The code that allocated the memory at @address, or 0 if that cannot be told. */
u64 vmalloc_caller(struct walk *walk, u64 address);

#endif
