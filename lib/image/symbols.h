/* SPDX-License-Identifier: GPL-2.0-only */
/* One object's symbols, by address and by name. */
#ifndef IMAGE_SYMBOLS_H
#define IMAGE_SYMBOLS_H

#include "util/memory.h"
#include "util/util.h"

struct symbol {
	u64 address;
	const char *name;
	u32 size; /* 0: it reaches to the next symbol */
	u32 order : 31; /* among aliases, the first added is the name to show */
	u32 function : 1;
};

struct symbols {
	VEC(struct symbol) all;
	struct name_index by_name;
	/* Of a large table: how many symbols lie below each page, from @first_page on. */
	VEC(u32) by_page;
	u64 first_page;
	VEC(char *) pools; /* where the names are */
	size_t pool_used;
	size_t pool_size;
};

/* On arm64, "$x" and "$d" only mark where code and data begin. */
static inline bool is_mapping_symbol(const char *name)
{
	return *name == '$';
}

/* Copies @name, unless it is a mapping symbol. Call symbols_finish() before any look-up. */
void symbols_add(struct symbols *symbols, const char *name, u64 address,
		 u64 size, bool function);
void symbols_finish(struct symbols *symbols);
void symbols_free(struct symbols *symbols);

/* The first alias of the nearest symbol at or below @address, or NULL. */
const struct symbol *symbol_below(const struct symbols *symbols, u64 address);
/* The next symbol at the same address, or NULL. */
const struct symbol *next_alias(const struct symbols *symbols,
				const struct symbol *symbol);
/* Where it ends: by its size, or else at the next higher symbol. */
u64 symbol_end(const struct symbols *symbols, const struct symbol *symbol);
/* The first symbol called @name behind @after (NULL: of all), or NULL. */
const struct symbol *symbol_named(const struct symbols *symbols,
				  const char *name, const struct symbol *after);
/* 0 if there is none. */
u64 symbol_address(const struct symbols *symbols, const char *name);

/* A static symbol's name need not be unique, and ThinLTO may have added ".llvm.N". */

/* The first symbol of that name behind @after (NULL: of all), or NULL. */
const struct symbol *next_static_symbol(const struct symbols *symbols,
					const char *name,
					const struct symbol *after);
/* NULL unless exactly one symbol has that name. */
const struct symbol *only_static_symbol(const struct symbols *symbols,
					const char *name);

#endif
