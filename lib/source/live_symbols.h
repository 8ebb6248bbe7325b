/* SPDX-License-Identifier: GPL-2.0-only */
/* The kallsyms in a kernel's own memory, found through its VMCOREINFO. */
#ifndef SOURCE_LIVE_SYMBOLS_H
#define SOURCE_LIVE_SYMBOLS_H

#include "common/ksyms.h"
#include "source/live.h"

struct live_symbols {
	struct ksyms table;
	struct blob
		names; /* with the tokens behind them, or all that was searched */
	struct blob offsets;
};

/* Needs only @live's read() and VMCOREINFO. Free @symbols whatever the result. */
int live_symbols_read(struct live_symbols *symbols, struct live *live);
void live_symbols_free(struct live_symbols *symbols);

/* Looks up several names in one pass. Leaves the address of an absent one alone. */
void live_symbols_find(const struct live_symbols *symbols,
		       const char *const *names, u64 *addresses, size_t count);
void live_symbols_visit(const struct live_symbols *symbols,
			symbol_visitor *visit, void *context);

#endif
