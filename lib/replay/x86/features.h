/* SPDX-License-Identifier: GPL-2.0-only */
/* The boot CPU's feature bits, and their names. */
#ifndef REPLAY_X86_FEATURES_H
#define REPLAY_X86_FEATURES_H

#include "replay/x86/alternative_table.h"

/* Numbers that have been the same in every kernel that has the feature. */
enum {
	FEATURE_ALWAYS = 3 * 32 + 21,
	FEATURE_RETPOLINE = 11 * 32 + 12,
	FEATURE_RETPOLINE_LFENCE = 11 * 32 + 13,
	FEATURE_RETHUNK = 11 * 32 + 14,
	FEATURE_CALL_DEPTH = 11 * 32 + 19,
};

struct x86_features {
	/* Where their names come from, and where they are kept. */
	const struct object *kernel;
	u64 missing_slide; /* what the pointers in @kernel lack */
	const char *release;
	struct verdict *verdict;
	const char *names[MAX_FEATURES];

	/* Both are zero if there is no running kernel to ask. */
	struct state *state;
	u64 bits;
};

/* The address of the feature bits, or 0. @alternatives is the kernel's table. */
u64 x86_find_feature_bits(const struct check *check,
			  const struct site_table *alternatives);
bool x86_read_feature(const struct x86_features *features, u32 feature,
		      bool *value);
/* Whether the kernel took it away by itself, perhaps after patching for it. */
bool x86_feature_was_cleared(const struct x86_features *features, u32 feature);

#endif
