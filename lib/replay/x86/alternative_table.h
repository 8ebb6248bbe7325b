/* SPDX-License-Identifier: GPL-2.0-only */
/* The entries of .altinstructions, in either of their layouts. */
#ifndef REPLAY_X86_ALTERNATIVE_TABLE_H
#define REPLAY_X86_ALTERNATIVE_TABLE_H

#include "replay/site_table.h"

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

#endif
