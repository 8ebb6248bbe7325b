/* SPDX-License-Identifier: GPL-2.0-only */
/* The interrupt descriptor table. */
#ifndef REPLAY_X86_GATES_H
#define REPLAY_X86_GATES_H

#include "replay/check.h"

bool x86_read_gate(struct check *check, u32 vector, struct gate *gate);

#endif
