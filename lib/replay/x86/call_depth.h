/* SPDX-License-Identifier: GPL-2.0-only */
/* With call depth tracking, a call goes to a pad just before its callee. */
#ifndef REPLAY_X86_CALL_DEPTH_H
#define REPLAY_X86_CALL_DEPTH_H

#include "replay/check.h"

/* Where a call to @function goes: to its pad, or else to itself. */
u64 x86_padded_callee(struct check *check, u64 function);
/* The reverse: the function that a call to @target means. */
u64 x86_unpadded_callee(struct check *check, u64 target);

#endif
