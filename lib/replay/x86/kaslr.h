/* SPDX-License-Identifier: GPL-2.0-only */
/* Moving an x86-64 kernel from its link-time address to its live one. */
#ifndef REPLAY_X86_KASLR_H
#define REPLAY_X86_KASLR_H

#include "replay/check.h"

int x86_slide_kernel(struct check *check);
/* For a file that has no relocations: accepts an address that differs by the slide. */
leftover_explainer x86_infer_relocation;

#endif
