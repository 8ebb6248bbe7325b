/* SPDX-License-Identifier: GPL-2.0-only */
/* The code that arm64 makes from templates. */
#ifndef REPLAY_ARM64_STUBS_H
#define REPLAY_ARM64_STUBS_H

#include "replay/check.h"

bool arm64_replay_stub(struct check *check, const struct code_stub *stub,
		       u8 *code);

#endif
