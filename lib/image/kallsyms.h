/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds the kallsyms tables in a kernel's bytes, which have no other symbols. */
#ifndef IMAGE_KALLSYMS_H
#define IMAGE_KALLSYMS_H

#include "image/symbols.h"

/* Link-time addresses. @bytes must be 8-byte aligned. */
struct kallsyms_haystack {
	const u8 *bytes;
	size_t size;
	u64 address;
	u64 text; /* _text */
	u64 stext; /* _stext */
};

/* Adds the symbols, those of the image moved by @slide; false if none is found. */
bool kallsyms_extract(const struct kallsyms_haystack *haystack, u64 slide,
		      struct symbols *symbols);

#endif
