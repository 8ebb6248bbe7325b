/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Without CONFIG_KALLSYMS_ALL, a kernel's kallsyms names only its code. The symbols of
 * its tables and variables then come from its vmlinux, or from its System.map.
 */
#ifndef IMAGE_DATA_SYMBOLS_H
#define IMAGE_DATA_SYMBOLS_H

#include "image/kernel_file.h"
#include "image/symbols.h"

static inline bool lacks_data_symbols(const struct symbols *symbols)
{
	return !symbol_address(symbols, "_sdata");
}

/* Adds them to those of @file's kallsyms, if they are missing, moved by @slide as those are. */
int add_data_symbols(const struct kernel_file *file, const char *release,
		     u64 slide, struct symbols *symbols);

#endif
