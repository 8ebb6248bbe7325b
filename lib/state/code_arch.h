/* SPDX-License-Identifier: GPL-2.0-only */
/* What the map of code needs to know of an architecture. */
#ifndef STATE_CODE_ARCH_H
#define STATE_CODE_ARCH_H

#include "source/paging.h"
#include "state/code_map.h"
#include "state/stubs.h"

struct code_arch {
	const struct paging_arch *paging;
	/* The lower half of the top table is for user space. */
	bool shares_top_table;
	/* Four bytes of the instruction that traps in unused space. */
	u32 filler;
	/* Why this kernel's page tables cannot tell code from data, or NULL. */
	const char *(*obstacle)(struct walk *walk);
	/* What to add to a physical address to find it in the map of all RAM. */
	u64 (*ram_offset)(struct walk *walk);
	/* Adds the code that only this architecture has. */
	void (*claim)(struct walk *walk, code_map *claims);
	/* Fills in the kind and the owner of a page that its contents give away. */
	void (*recognize)(struct walk *walk, const u8 *bytes,
			  struct code_range *page);
	/* How much of a probe's slot was written. NULL if that is always all of it. */
	u64 (*slot_in_use)(struct walk *walk, const struct code_stub *slot);
};

extern const struct code_arch x86_code, arm64_code;

/* NULL for a machine that is not known. */
const struct code_arch *code_arch_for(u16 machine);

#endif
