/* SPDX-License-Identifier: GPL-2.0-only */
/* What the fuzz targets share. */
#ifndef FUZZ_H
#define FUZZ_H

#include "util/memory.h"
#include "util/util.h"

int LLVMFuzzerTestOneInput(const u8 *bytes, size_t size);

/* A copy to free, with a NUL after it. */
static inline char *as_text(const u8 *bytes, size_t size)
{
	return memcpy(xcalloc(size + 1, 1), bytes, size);
}

#define EDIT_SIZE 5

/*
 * For formats too large to mutate whole, the input is a list of edits to a sound
 * file: a u32 offset and a byte to XOR in. Applying it again undoes it.
 */
static inline void apply_edits(u8 *file, size_t file_size, const u8 *edits,
			       size_t size)
{
	for (size_t at = 0; file_size && fits(at, EDIT_SIZE, size);
	     at += EDIT_SIZE)
		file[get32(edits + at) % file_size] ^= edits[at + sizeof(u32)];
}

#endif
