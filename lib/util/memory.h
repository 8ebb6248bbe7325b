/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Allocation that cannot fail: without memory the program ends with a message
 * and EXIT_TROUBLE. Check a size that comes from a file before asking for it.
 */
#ifndef UTIL_MEMORY_H
#define UTIL_MEMORY_H

#include <stdlib.h>
#include <string.h>

#include "common/portable.h"
#include "util/error.h"

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define NEVER_NULL __attribute__((returns_nonnull))

NEVER_NULL void *xcalloc(size_t count, size_t size);
NEVER_NULL void *xreallocarray(void *old, size_t count, size_t size);
NEVER_NULL void *xmemdup(const void *bytes, size_t size);
NEVER_NULL char *xstrdup(const char *text);
NEVER_NULL PRINTF_LIKE(1) char *xasprintf(const char *format, ...);

/* A growing array; all zero is an empty one. */
#define VEC(type)             \
	struct {              \
		type *items;  \
		size_t count; \
		size_t room;  \
	}

/* An array that is someone else's. */
#define VIEW(type)                 \
	struct {                   \
		const type *items; \
		size_t count;      \
	}

NEVER_NULL void *vec_enlarge(void *items, size_t wanted, size_t *room,
			     size_t size);

#define vec_reserve(vec, more)                                             \
	((vec)->items && (vec)->count + (more) <= (vec)->room ?            \
		 (vec)->items :                                            \
		 ((vec)->items =                                           \
			  vec_enlarge((vec)->items, (vec)->count + (more), \
				      &(vec)->room, sizeof(*(vec)->items))))

#define vec_push(vec, ...)          \
	((void)vec_reserve(vec, 1), \
	 (vec)->items[(vec)->count] = (__VA_ARGS__), (void)(vec)->count++)

#define vec_last(vec) (&(vec)->items[(vec)->count - 1])

/* Declares @item, a pointer. The array must not grow meanwhile. */
// NOLINTBEGIN(bugprone-macro-parentheses)
#define vec_for_each(item, vec)               \
	for (__auto_type item = (vec)->items; \
	     item && item < (vec)->items + (vec)->count; item++)
// NOLINTEND(bugprone-macro-parentheses)

#define vec_sort(vec, compare)                                  \
	((vec)->count ? qsort((vec)->items, (vec)->count,       \
			      sizeof(*(vec)->items), compare) : \
			(void)0)

#define vec_free(vec)                             \
	(free((vec)->items), (vec)->items = NULL, \
	 (vec)->count = (vec)->room = 0)

static inline int compare_u64(u64 a, u64 b)
{
	return (a > b) - (a < b);
}

/* These are for items that start with a u64, which is their sort key. */
int compare_keys(const void *left, const void *right);
/* How many items have a key below @key. */
static inline size_t count_below(const void *items, size_t count, size_t size,
				 u64 key)
{
	size_t low = 0;

	/* Written so that it needs no branch, which would be a guess each time. */
	while (count) {
		size_t half = count / 2;
		u64 middle;

		memcpy(&middle, (const u8 *)items + (low + half) * size,
		       sizeof(middle));
		low += middle < key ? count - half : 0;
		count = half;
	}
	return low;
}

#define vec_count_below(vec, key) \
	count_below((vec)->items, (vec)->count, sizeof(*(vec)->items), key)

/* A walk through two sorted arrays, side by side. Each item has one twin at most. */
struct pairs {
	u8 *items[2];
	size_t counts[2], size;
	int (*compare)(const void *, const void *);
	void *left, *right; /* NULL where only the other array has it */
};

bool next_pair(struct pairs *pair);

// NOLINTBEGIN(bugprone-macro-parentheses)
#define for_each_pair(pair, a, b, order)                                   \
	for (struct pairs pair = { { (u8 *)(a)->items, (u8 *)(b)->items }, \
				   { (a)->count, (b)->count },             \
				   sizeof(*(a)->items),                    \
				   order,                                  \
				   NULL,                                   \
				   NULL };                                 \
	     next_pair(&pair);)
// NOLINTEND(bugprone-macro-parentheses)

bool has_key(const void *items, size_t count, size_t size, u64 key);

#define vec_has(vec, key) \
	has_key((vec)->items, (vec)->count, sizeof(*(vec)->items), key)

#endif
