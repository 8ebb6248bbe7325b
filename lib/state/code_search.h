/* SPDX-License-Identifier: GPL-2.0-only */
/* The parts of the search for executable memory and its owners. */
#ifndef STATE_CODE_SEARCH_H
#define STATE_CODE_SEARCH_H

#include "source/paging.h"
#include "state/code_map.h"
#include "state/stubs.h"
#include "state/walk.h"

/* code_arch.c: What the map of code needs to know of an architecture. */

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

/* code_claims.c: The memory that the kernel's own lists say is code. */

/* The unit of a BPF pack. It is a macro, which BTF does not have. */
#define PACK_CHUNK 64

struct claims {
	code_map named;
	code_map stubs; /* within their pages, which are among the named */
	/* The blocks that BPF programs share, and the parts of them that are in use. */
	code_map packs;
	code_map packed;
	bool module_in_transit;
};

struct claims read_claims(struct walk *walk, u64 page_size);
void claims_free(struct claims *claims);

/* code_flux.c: Code is on no list for a moment as it is made, and for longer before it is freed. */

/* Whether the kernel shows signs of being at such a point. */
bool code_is_in_flux(const struct facts *facts);

/* code_ranges.c: Sums on lists of ranges, for those who make the map of code. */

/* More than this are a sign of damage. */
#define MAX_CODE_RANGES (1 << 18)

static inline u64 code_end(const struct code_range *range)
{
	return range->address + range->size;
}

/* Returns the new range, which is valid until the next is added. */
struct code_range *add_code_range(code_map *map, struct vp_range range,
				  enum code_kind kind, const char *owner);
/* The same for @range widened to multiples of @unit. */
struct code_range *add_code_blocks(code_map *map, struct vp_range range,
				   u64 unit, enum code_kind kind,
				   const char *owner);
/* Adds @range, or lengthens the last one if that is alike and ends where it begins. */
void append_code(code_map *map, const struct code_range *range);

/*
 * Moves what @claims cover from @open to @owned, as the claims describe it. @open is
 * by address and stays so. Frees @claims.
 */
void settle_claims(code_map *open, code_map *claims, code_map *owned);
/* @map is by address. */
const struct code_range *code_at(const code_map *map, u64 address);

/* executable.c: Searches the kernel's page tables for what it can execute. */

/* By address, and all without an owner. Adds what it leaves out to @unseen. */
code_map find_executable(struct walk *walk, const struct code_arch *arch,
			 const struct paging *paging, code_map *unseen);

/* vmalloc.c: The kernel's record of its vmalloc areas, as /proc/vmallocinfo prints it. */

/* The code that allocated the memory at @address, or 0 if that cannot be told. */
u64 vmalloc_caller(struct walk *walk, u64 address);

#endif
