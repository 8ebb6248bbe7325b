// SPDX-License-Identifier: GPL-2.0-only
/* The search for kallsyms, and the decoder that the module uses too. */
#include "../unit/ktap.h"
#include "common/ksyms.h"
#include "fuzz.h"
#include "image/kernel_file.h"

#include "../unit/kallsyms_maker.h"

int LLVMFuzzerTestOneInput(const u8 *bytes, size_t size)
{
	static struct made_kallsyms *layouts[KSYMS_NR_ENCODINGS];
	enum ksyms_encoding encoding = size % KSYMS_NR_ENCODINGS;
	struct symbols symbols = {};
	struct made_kallsyms *made;
	u8 *copy;

	if (!layouts[encoding])
		layouts[encoding] = make_kallsyms(
			1, encoding, encoding == KSYMS_ABSOLUTE_PERCPU);
	made = layouts[encoding];
	copy = xmemdup(made->bytes, made->used);
	apply_edits(copy, made->used, bytes, size);
	kallsyms_extract(&(struct kallsyms_haystack){ copy, made->used,
						      MADE_ADDRESS, MADE_TEXT,
						      MADE_TEXT },
			 0, &symbols);
	symbols_free(&symbols);
	free(copy);
	return 0;
}
