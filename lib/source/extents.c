// SPDX-License-Identifier: GPL-2.0-only
#include "source/extents.h"
#include "util/util.h"

bool extents_add(extents_t *extents, struct extent extent)
{
	if (!extent.size)
		return true;
	if (!fits(extent.start, extent.size, INT64_MAX) ||
	    !fits(extent.offset, extent.size, INT64_MAX))
		return false;
	vec_push(extents, extent);
	return true;
}

static int compare_extents(const void *left, const void *right)
{
	const struct extent *a = left, *b = right;

	return compare_u64(a->start, b->start) ?:
		       compare_u64(b->offset, a->offset);
}

void extents_sort(extents_t *extents)
{
	vec_sort(extents, compare_extents);
}

static struct extent rest_of(const struct extent *extent, u64 address)
{
	u64 skipped = min_u64(address - extent->start, extent->size);

	return (struct extent){ address, extent->size - skipped,
				extent->offset + skipped };
}

void extents_trim(extents_t *extents)
{
	size_t kept = 0;
	u64 covered = 0;

	vec_for_each(extent, extents) {
		struct extent rest =
			rest_of(extent, max_u64(extent->start, covered));

		if (!rest.size)
			continue;
		extents->items[kept++] = rest;
		covered = rest.start + rest.size;
	}
	extents->count = kept;
}

struct extent extent_from(const extents_t *extents, u64 address)
{
	size_t count = vec_count_below(extents, address + 1);

	return count ? rest_of(&extents->items[count - 1], address) :
		       (struct extent){};
}
