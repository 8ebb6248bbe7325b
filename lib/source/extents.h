/* SPDX-License-Identifier: GPL-2.0-only */
/* Which parts of a range of addresses a file holds, and where. */
#ifndef SOURCE_EXTENTS_H
#define SOURCE_EXTENTS_H

#include "util/memory.h"

struct extent {
	u64 start;
	u64 size;
	u64 offset; /* in the file */
};

typedef VEC(struct extent) extents_t;

/* False if either end would pass 2^63. An empty extent is left out. */
bool extents_add(extents_t *extents, struct extent extent);
/* By start; of those that start together, the last in the file comes first. */
void extents_sort(extents_t *extents);
/* Cuts from each sorted extent what an earlier one covers. */
void extents_trim(extents_t *extents);

/* The rest of the trimmed extent that @address is in. Its size is 0 if there is none. */
struct extent extent_from(const extents_t *extents, u64 address);

#endif
