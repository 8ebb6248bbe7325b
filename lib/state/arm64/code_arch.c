// SPDX-License-Identifier: GPL-2.0-only
/* The executable memory that only arm64 has. */
#include "source/source.h"
#include "state/code_search.h"

#define BRK_FAULT 0xd4202000
#define MOST_ENTRY_PAGES 4

static u64 ram_offset(struct walk *walk)
{
	const char *info = walk->facts->live->vmcoreinfo;
	u64 bits, first;

	if (vmcoreinfo_number(info, "NUMBER(VA_BITS)", &bits) && bits < 64 &&
	    vmcoreinfo_number(info, "NUMBER(PHYS_OFFSET)", &first))
		return -(1ULL << bits) - first;
	walk->unknown = "PHYS_OFFSET";
	return 0;
}

/* The vectors for entry from user space are mapped once more, at a fixed address. */
static void recognize(struct walk *walk, const u8 *bytes,
		      struct code_range *page)
{
	u64 start = walk_symbol(walk, "__entry_tramp_text_start");
	u64 count = (walk_symbol(walk, "__entry_tramp_text_end") - start) /
		    page->size;
	u8 *original = xcalloc(page->size, 1);

	for (u64 i = 0; count <= MOST_ENTRY_PAGES && i < count; i++) {
		walk_bytes(walk, start + i * page->size, original, page->size);
		if (!memcmp(bytes, original, page->size)) {
			page->kind = CODE_KERNEL;
			strcpy(page->owner, "entry vectors");
		}
	}
	free(original);
}

const struct code_arch arm64_code = {
	.paging = &arm64_paging,
	.filler = BRK_FAULT,
	.ram_offset = ram_offset,
	.recognize = recognize,
};
