// SPDX-License-Identifier: GPL-2.0-only
#include "state/code_search.h"

#define MAX_LEVELS 5
/*
 * The map of all RAM takes a table for each GiB at most, unless it has been split into
 * small pages. No more than this much of its tables is read, whatever the machine's size.
 */
#define RAM_TABLE_BYTES (64 << 20)

struct search {
	struct walk *walk;
	const struct paging *paging;
	u64 ram_offset;
	u64 ram_end;
	u64 ram_table_bytes;
	u64 first_skipped;
	/* The last table of each level that led to no code. KASAN repeats one endlessly. */
	u64 barren[MAX_LEVELS];
	u64 pages_found;
	code_map found;
};

static u32 shift_of(const struct paging *paging, u32 level)
{
	return paging->page_shift + level * (paging->page_shift - 3);
}

static bool is_affordable(struct search *search, u64 address)
{
	if (address >= search->ram_end)
		return true;
	search->ram_table_bytes += 1ULL << search->paging->page_shift;
	if (search->ram_table_bytes <= RAM_TABLE_BYTES)
		return true;
	search->first_skipped = search->first_skipped ?: address;
	return false;
}

static void add_page(struct search *search, u64 address, u64 size)
{
	struct code_range page = { .address = address,
				   .size = min_u64(size, ~address) };

	search->pages_found++;
	search->walk->broken |= search->found.count == MAX_CODE_RANGES;
	append_code(&search->found, &page);
}

/* Searches @count entries at the physical address @table. The first maps @address. */
static void search_table(struct search *search, u64 table, u64 count, u32 level,
			 u64 address)
{
	const struct paging *paging = search->paging;
	u64 *entries = xcalloc(count, sizeof(*entries));
	u64 size = 1ULL << shift_of(paging, level);

	walk_bytes(search->walk, search->ram_offset + table, entries,
		   count * sizeof(*entries));
	for (u64 i = 0; i < count && !search->walk->broken;
	     i++, address += size) {
		struct page_entry entry =
			paging->arch->decode(paging, entries[i], level);
		u64 before = search->pages_found;

		if (entry.kind == ENTRY_ABSENT || entry.forbids_execution)
			continue;
		if (entry.kind == ENTRY_MEMORY) {
			add_page(search, address, size);
		} else if (entry.physical != search->barren[level] &&
			   is_affordable(search, address)) {
			search_table(search, entry.physical,
				     1ULL << (paging->page_shift - 3),
				     level - 1, address);
			if (search->pages_found == before)
				search->barren[level] = entry.physical;
		}
	}
	free(entries);
}

code_map find_executable(struct walk *walk, const struct code_arch *arch,
			 const struct paging *paging, code_map *unseen)
{
	struct search search = {
		.walk = walk,
		.paging = paging,
		.ram_offset = arch->ram_offset(walk),
		.ram_end = walk_variable(walk, "high_memory", sizeof(u64), 0),
	};
	u32 top = (paging->address_bits - paging->page_shift - 1) /
		  (paging->page_shift - 3);
	u32 bits = paging->address_bits - arch->shares_top_table;
	u64 count = 1ULL << (bits - shift_of(paging, top));

	memset(search.barren, 0xff, sizeof(search.barren));
	search_table(&search,
		     paging->root +
			     (arch->shares_top_table ? count * sizeof(u64) : 0),
		     count, top, -(1ULL << bits));
	if (search.first_skipped)
		add_code_range(
			unseen,
			(struct vp_range){ search.first_skipped,
					   search.ram_end -
						   search.first_skipped },
			CODE_UNSEEN,
			"this part of the map of all RAM has too many page tables");
	return search.found;
}
