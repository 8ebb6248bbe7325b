/* SPDX-License-Identifier: GPL-2.0-only */
/* Lays the kernel's file out at its live addresses. */
#ifndef REPLAY_KERNEL_OBJECT_H
#define REPLAY_KERNEL_OBJECT_H

#include "replay/check.h"

/* Sets check->kernel, with its symbols and areas, not yet relocated; and check->types. */
int load_kernel(struct check *check);

#endif
