// SPDX-License-Identifier: GPL-2.0-only
#include "source/paging.h"

#define ENTRY_SHIFT 3

static u64 low_bits(u64 value, u32 count)
{
	return value & ((1ULL << count) - 1);
}

static bool not_mapped(void)
{
	errno = ENXIO;
	return false;
}

bool paging_translate(const struct paging *paging, u64 address,
		      struct translation *found)
{
	/* Each table fills a page, but for the top one, which takes the bits left. */
	u32 index_bits = paging->page_shift - ENTRY_SHIFT;
	u32 level =
		(paging->address_bits - paging->page_shift - 1) / index_bits;
	u64 rest = low_bits(address, paging->address_bits);
	u64 table = paging->root;

	/* Above the bits that index the tables, a kernel address is all ones. */
	if (~(address | paging->arch->tag_mask) >> paging->address_bits)
		return not_mapped();
	found->executable = true;
	do {
		u32 shift = paging->page_shift + level * index_bits;
		u64 slot = table + ((rest >> shift) << ENTRY_SHIFT), value;
		struct page_entry entry;

		if (!paging->read_physical(paging->context, slot, &value,
					   sizeof(value)))
			return false;
		entry = paging->arch->decode(paging, value, level);
		if (entry.kind == ENTRY_ABSENT)
			break;
		found->executable &= !entry.forbids_execution;
		rest = low_bits(rest, shift);
		if (entry.kind == ENTRY_MEMORY) {
			found->physical =
				(entry.physical >> shift << shift) + rest;
			found->size = (1ULL << shift) - rest;
			return true;
		}
		table = entry.physical;
	} while (level--);
	return not_mapped();
}

bool paging_read(const struct paging *paging, u64 address, void *buffer,
		 size_t size)
{
	for (size_t done = 0, part; done < size; done += part) {
		struct translation run, next;

		if (!paging_translate(paging, address + done, &run))
			return false;
		/* Neighbours are read at once, which is faster. */
		while (run.size < size - done &&
		       paging_translate(paging, address + done + run.size,
					&next) &&
		       next.physical == run.physical + run.size)
			run.size += next.size;
		part = min_u64(size - done, run.size);
		if (!paging->read_physical(paging->context, run.physical,
					   (u8 *)buffer + done, part))
			return false;
	}
	return true;
}
