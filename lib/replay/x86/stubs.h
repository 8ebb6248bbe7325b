/* SPDX-License-Identifier: GPL-2.0-only */
/* The code that x86-64 makes from templates. */
#ifndef REPLAY_X86_STUBS_H
#define REPLAY_X86_STUBS_H

#include "replay/check.h"

bool x86_replay_stub(struct check *check, const struct code_stub *stub,
		     u8 *code);

#endif
