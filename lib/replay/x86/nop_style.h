/* SPDX-License-Identifier: GPL-2.0-only */
/* Which NOPs a kernel writes. */
#ifndef REPLAY_X86_NOP_STYLE_H
#define REPLAY_X86_NOP_STYLE_H

#include "replay/check.h"
#include "replay/x86/insn.h"

/* @patched is code that @kernel has patched. @state may be NULL. */
int x86_find_nop_style(const struct object *kernel, struct state *state,
		       const struct object *patched, enum nop_style *style);

#endif
