/* SPDX-License-Identifier: GPL-2.0-only */
/* The paravirt sites of kernels that put native instructions in place of a call. */
#ifndef REPLAY_X86_PARAVIRT_INLINE_H
#define REPLAY_X86_PARAVIRT_INLINE_H

#include "replay/x86/paravirt_table.h"

bool x86_inlines_paravirt(const struct check *check);
/* Whether @function is one that only native_patch() inlines, and always does. */
bool x86_shows_native_patch(const struct check *check, u64 function);
/*
 * Writes what stands for a call to @function at @site, and returns its size: 0 if
 * it stays a call. @native says that native_patch() did the patching.
 */
u32 x86_inline_paravirt(const struct check *check, u64 site, u64 function,
			bool native, u8 *code);

#endif
