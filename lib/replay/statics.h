/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The kernel's static symbols. Their names need not be unique, so the first symbol
 * of a name may be some driver's. And Clang's ThinLTO adds ".llvm.NUMBER" to some.
 */
#ifndef REPLAY_STATICS_H
#define REPLAY_STATICS_H

#include "replay/check.h"

/* The first symbol of that name behind @after (NULL: of all), or NULL. */
const struct symbol *next_static(const struct object *kernel, const char *name,
				 const struct symbol *after);
/* NULL unless exactly one symbol has that name. */
const struct symbol *only_static(const struct object *kernel, const char *name);
/* False if it cannot be read, or cannot be told from a namesake. */
bool static_variable(struct check *check, const char *name, size_t size,
		     u64 *value);

#endif
