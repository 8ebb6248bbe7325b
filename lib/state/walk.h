/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Reads the kernel's structures and lists in its memory. A list can change or be
 * damaged while it is walked, so every walk is bounded. After the first trouble
 * all reads give zero, and the caller looks at the walk once, at the end.
 */
#ifndef STATE_WALK_H
#define STATE_WALK_H

#include "image/symbols.h"
#include "source/live.h"
#include "state/types.h"

/* What is known of one kernel. Without its symbols or its types, those are NULL. */
struct facts {
	struct live *live;
	const struct symbols *symbols; /* at their live addresses */
	const struct types *types;
};

#define RECALLED_MEMBERS 61

struct walk {
	const struct facts *facts;
	const char *unknown; /* a symbol, member or constant that is missing */
	bool broken; /* a pointer led nowhere, or round in a circle */
	u64 steps;
	/* By the address of the path, which is always a literal. */
	struct recalled_member {
		const char *path;
		struct member member;
	} members[RECALLED_MEMBERS];
};

typedef VEC(u64) node_list;

/* A member as the types have it, or for a few, as all kernels without BTF do. */
struct member facts_member(const struct facts *facts, const char *path);

/* 0 if there is none, which is no trouble: the kernel may lack the feature. */
u64 walk_symbol(const struct walk *walk, const char *name);
/*
 * The variable at which a list starts, or 0 if the kernel lacks the feature, as the
 * absence of @neighbour shows: a variable from the same source file. Of duplicate symbols, it
 * is the one nearest to that.
 */
u64 walk_head(struct walk *walk, const char *name, const char *neighbour);
struct member walk_member(struct walk *walk, const char *path);
u64 walk_constant(struct walk *walk, const char *name);

/* Far more than any kernel's lists take, and a few seconds of reading. */
#define MAX_STEPS (16 << 20)
#define BYTES_IN_STEP 64

/* Counts work other than reading against the bound. Returns whether to go on. */
bool walk_spend(struct walk *walk, u64 steps);
void walk_bytes(struct walk *walk, u64 address, void *buffer, size_t size);
u64 walk_number(struct walk *walk, u64 object, struct member member);
u64 walk_field(struct walk *walk, u64 object, const char *path);
u64 walk_pointer(struct walk *walk, u64 address);
/* A variable by name, or @absent if the kernel has none. */
u64 walk_variable(struct walk *walk, const char *name, u32 size, u64 absent);
/* Copies a string, cut to fit. */
void walk_string(struct walk *walk, u64 address, char *text, size_t room);

/* An array of @count pointers, the null ones too. */
node_list walk_pointers(struct walk *walk, u64 address, u64 count);
/* The same for the member @path, which is such an array or one pointer. */
node_list walk_member_pointers(struct walk *walk, u64 object, const char *path);
/* The objects on the list at @head, which links them by the member @link. */
node_list walk_list(struct walk *walk, u64 head, const char *link);
/* The objects from @first on, each with a pointer @next to another, up to @end. */
node_list walk_chain(struct walk *walk, u64 first, const char *next, u64 end);
/* The objects in an array of @count hlist heads. */
node_list walk_buckets(struct walk *walk, u64 buckets, u64 count,
		       const char *link);
/* The objects in the red-black tree whose root is at @root, in no order. */
node_list walk_tree(struct walk *walk, u64 root, const char *link);
/* The objects in the struct idr at @idr, by their numbers. */
node_list walk_idr(struct walk *walk, u64 idr);

/* Leaves records as malloc() bytes, which the caller frees also after trouble. */
typedef struct blob walker(struct walk *walk);

#define records_of(vec)                              \
	((struct blob){ .bytes = (u8 *)(vec)->items, \
			.size = (vec)->count * sizeof(*(vec)->items) })

/* Runs @walk_once until it meets no trouble, or gives up. Leaves the last *@walk. */
bool walk_patiently(struct walk *walk, walker *walk_once, struct blob *records);
/* An error that says why the kernel's list of @what could not be had. Returns -1. */
int walk_failure(const struct walk *walk, const char *what);

#endif
