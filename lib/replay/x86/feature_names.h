/* SPDX-License-Identifier: GPL-2.0-only */
/* Names for the CPU's features, of which the kernel's image has only some. */
#ifndef REPLAY_X86_FEATURE_NAMES_H
#define REPLAY_X86_FEATURE_NAMES_H

#include "replay/x86/features.h"

/* Call first, with the kernel's own table of alternatives. */
void x86_learn_feature_names(struct x86_features *features,
			     const struct site_table *alternatives);
/* As in /proc/cpuinfo, or else as in cpufeatures.h, or else its number. */
const char *x86_feature_name(struct x86_features *features, u32 feature);

#endif
