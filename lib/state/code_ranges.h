/* SPDX-License-Identifier: GPL-2.0-only */
/* Sums on lists of ranges, for those who make the map of code. */
#ifndef STATE_CODE_RANGES_H
#define STATE_CODE_RANGES_H

#include "state/code_map.h"

/* More than this are a sign of damage. */
#define MAX_CODE_RANGES (1 << 18)

static inline u64 code_end(const struct code_range *range)
{
	return range->address + range->size;
}

/* Returns the new range, which is valid until the next is added. */
struct code_range *add_code_range(code_map *map, struct vp_range range,
				  enum code_kind kind, const char *owner);
/* The same for @range widened to multiples of @unit. */
struct code_range *add_code_blocks(code_map *map, struct vp_range range,
				   u64 unit, enum code_kind kind,
				   const char *owner);
/* Adds @range, or lengthens the last one if that is alike and ends where it begins. */
void append_code(code_map *map, const struct code_range *range);

/*
 * Moves what @claims cover from @open to @owned, as the claims describe it. @open is
 * by address and stays so. Frees @claims.
 */
void settle_claims(code_map *open, code_map *claims, code_map *owned);
/* @map is by address. */
const struct code_range *code_at(const code_map *map, u64 address);

#endif
