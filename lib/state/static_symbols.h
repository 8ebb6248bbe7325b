/* SPDX-License-Identifier: GPL-2.0-only */
/* A static symbol's name need not be unique, and ThinLTO may have added ".llvm.N". */
#ifndef STATE_STATIC_SYMBOLS_H
#define STATE_STATIC_SYMBOLS_H

#include "image/symbols.h"

/* The first symbol of that name behind @after (NULL: of all), or NULL. */
const struct symbol *next_static_symbol(const struct symbols *symbols,
					const char *name,
					const struct symbol *after);

#endif
