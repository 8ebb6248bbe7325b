// SPDX-License-Identifier: GPL-2.0-only
#include "state/walkers.h"
#include "util/util.h"

/* This is a search through all symbols, so it is only for names that are missing. */
static const struct symbol *next_renamed(const struct symbols *symbols,
					 const char *name,
					 const struct symbol *after)
{
	size_t length = strlen(name);

	for (size_t i = after ? after - symbols->all.items + 1 : 0;
	     i < symbols->all.count; i++) {
		const struct symbol *symbol = &symbols->all.items[i];

		if (*symbol->name == *name &&
		    !strncmp(symbol->name, name, length) &&
		    starts_with(symbol->name + length, ".llvm."))
			return symbol;
	}
	return NULL;
}

const struct symbol *next_static_symbol(const struct symbols *symbols,
					const char *name,
					const struct symbol *after)
{
	return symbol_named(symbols, name, NULL) ?
		       symbol_named(symbols, name, after) :
		       next_renamed(symbols, name, after);
}
