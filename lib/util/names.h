/* SPDX-License-Identifier: GPL-2.0-only */
/* A hash index over an array whose items each hold a name, repeats included. */
#ifndef UTIL_NAMES_H
#define UTIL_NAMES_H

#include "common/portable.h"

struct name_index {
	const u8 *items;
	size_t item_size;
	size_t name_offset;
	u32 mask;
	u32 *first; /* by hash; like @next, an item's number plus 1 */
	u32 *next; /* by item */
};

void name_index_build(struct name_index *index, const void *items, size_t count,
		      size_t item_size, size_t name_offset);
/* For a VEC() whose items have a member "name". It must not change after. */
#define name_index_of(index, vec)                           \
	name_index_build(index, (vec)->items, (vec)->count, \
			 sizeof(*(vec)->items),             \
			 offsetof(__typeof__(*(vec)->items), name))

/* The first item called @name behind @after (NULL: from the start), or NULL. */
const void *name_index_find(const struct name_index *index, const char *name,
			    const void *after);
void name_index_free(struct name_index *index);

#endif
