/* SPDX-License-Identifier: GPL-2.0-only */
/* Returns, as the kernel mitigates them. */
#ifndef REPLAY_X86_RETURN_H
#define REPLAY_X86_RETURN_H

#include "replay/check.h"

/* Writes the five bytes of a return at @site into @code. */
void x86_make_return(const struct check *check, u64 site, u8 *code);

#endif
