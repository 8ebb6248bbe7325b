// SPDX-License-Identifier: GPL-2.0-only
#include "replay/replay.h"
#include "state/walkers.h"

const struct symbol *next_static(const struct object *kernel, const char *name,
				 const struct symbol *after)
{
	return next_static_symbol(&kernel->symbols, name, after);
}

const struct symbol *only_static(const struct object *kernel, const char *name)
{
	const struct symbol *symbol = next_static(kernel, name, NULL);

	return symbol && !next_static(kernel, name, symbol) ? symbol : NULL;
}

bool static_variable(struct check *check, const char *name, size_t size,
		     u64 *value)
{
	const struct symbol *symbol = only_static(check->kernel, name);

	return symbol && state_read(check->state, symbol->address, size, value);
}
