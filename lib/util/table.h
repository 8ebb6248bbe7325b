/* SPDX-License-Identifier: GPL-2.0-only */
/* A hash table of items that begin with their key, and never move. */
#ifndef UTIL_TABLE_H
#define UTIL_TABLE_H

#include "util/memory.h"

struct table_slot;

/* All zero is an empty one. */
struct item_table {
	/* In the order of their making, unless the user sorts it. */
	VEC(void *) all;
	struct table_slot *slots;
	size_t mask;
};

/* A new item has @size bytes: the key, which must have no padding, then zeros. */
NEVER_NULL void *table_get(struct item_table *table, const void *key,
			   size_t key_size, size_t size);
/* For an item whose first member is called "key". */
#define table_item(table, type, ...)                                       \
	((type *)table_get(table,                                          \
			   &(__typeof__(((type *)0)->key)){ __VA_ARGS__ }, \
			   sizeof(((type *)0)->key), sizeof(type)))
/* For a key of any size: the @value_size bytes behind it, which may be unaligned. */
static inline void *table_value(struct item_table *table, const void *key,
				size_t key_size, size_t value_size)
{
	return (u8 *)table_get(table, key, key_size, key_size + value_size) +
	       key_size;
}

/* NULL if there is none. */
void *table_find(const struct item_table *table, const void *key,
		 size_t key_size);
/* The one copy of @text, so that equal texts have equal pointers. */
NEVER_NULL const char *table_text(struct item_table *table, const char *text);
void table_free(struct item_table *table);

/* Declares @item, a pointer to @type. */
// NOLINTBEGIN(bugprone-macro-parentheses)
#define table_for_each(type, item, table)                                    \
	for (type **item##_at = (type **)(table)->all.items, *item;          \
	     item##_at &&                                                    \
	     item##_at < (type **)(table)->all.items + (table)->all.count && \
	     (item = *item##_at);                                            \
	     item##_at++)
// NOLINTEND(bugprone-macro-parentheses)

#endif
