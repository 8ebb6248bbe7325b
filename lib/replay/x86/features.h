/* SPDX-License-Identifier: GPL-2.0-only */
/* The boot CPU's feature bits, and their names. */
#ifndef REPLAY_X86_FEATURES_H
#define REPLAY_X86_FEATURES_H

#include "replay/site_table.h"

/* alternative_table.c: The entries of .altinstructions, in either of their layouts. */

#define MAX_FEATURES (64 * 32)

struct alternative {
	u64 site;
	u64 replacement;
	u64 size_field; /* the address of @size in the table */
	u16 feature;
	u8 size;
	u8 replacement_size;
	bool inverted; /* it applies if the CPU lacks the feature */
	bool direct_call; /* it turns a call through pv_ops into a direct one */
};

extern const struct table_kind x86_alternatives;

struct alternative alternative_at(const struct site_table *table, size_t index);

/* features.c */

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

/* feature_names.c: Names for the CPU's features, of which the kernel's image has only some. */

/* Call first, with the kernel's own table of alternatives. */
void x86_learn_feature_names(struct x86_features *features,
			     const struct site_table *alternatives);
/* As in /proc/cpuinfo, or else as in cpufeatures.h, or else its number. */
const char *x86_feature_name(struct x86_features *features, u32 feature);

#endif
