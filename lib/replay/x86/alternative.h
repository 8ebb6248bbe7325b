/* SPDX-License-Identifier: GPL-2.0-only */
/* Code that is replaced if the CPU has, or lacks, a feature. */
#ifndef REPLAY_X86_ALTERNATIVE_H
#define REPLAY_X86_ALTERNATIVE_H

#include "replay/x86/features.h"
#include "replay/x86/insn.h"

/* For code that makes no calls through pv_ops, such as the vDSO. */
int x86_apply_alternatives(struct x86_features *features, enum nop_style style,
			   struct object *object,
			   const struct site_table *table);

#endif
