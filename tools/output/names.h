/* SPDX-License-Identifier: GPL-2.0-only */
/* From the name that a person types to the name that the kernel has. */
#ifndef OUTPUT_NAMES_H
#define OUTPUT_NAMES_H

#include "replay/verdict.h"

/* @pattern is a glob. The kernel is called "vmlinux". */
bool matches_object(const char *pattern, const struct object *object);

/*
 * Whether @symbol is @name, or a piece or a copy that the compiler made of it,
 * such as NAME.cold, NAME.part.0.isra.0 or NAME.llvm.123.
 */
bool is_made_from(const char *symbol, const char *name);

struct match {
	const struct object *object;
	const struct symbol *symbol;
};

typedef VEC(struct match) match_list;

/* Looks symbols up in all objects. All but @verdict starts as zero. */
struct symbol_finder {
	const struct verdict *verdict;
	VEC(struct match) suffixed; /* by name; listed on first need */
	bool has_suffixed;
};

/* Both add to @found. @module may be NULL, for any. */
void find_named(const struct symbol_finder *finder, const char *module,
		const char *name, match_list *found);
/* What the compiler made of @name, without the symbol of that very name. */
void find_made_from(struct symbol_finder *finder, const char *module,
		    const char *name, match_list *found);
void symbol_finder_free(struct symbol_finder *finder);

/* " Did you mean A, B or C?", or an empty string; to free(). */
char *suggest_names(const struct verdict *verdict, const char *name);

#endif
