// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>

#include "state/code_search.h"

struct code_range *add_code_range(code_map *map, struct vp_range range,
				  enum code_kind kind, const char *owner)
{
	vec_push(map,
		 (struct code_range){ .address = range.start,
				      .size = min_u64(range.size, ~range.start),
				      .kind = kind });
	snprintf(vec_last(map)->owner, sizeof(vec_last(map)->owner), "%s",
		 owner);
	return vec_last(map);
}

struct code_range *add_code_blocks(code_map *map, struct vp_range range,
				   u64 unit, enum code_kind kind,
				   const char *owner)
{
	u64 lead = range.start % unit;

	return add_code_range(
		map,
		(struct vp_range){
			range.start - lead,
			range.size ? align_up(lead + range.size, unit) : 0 },
		kind, owner);
}

void append_code(code_map *map, const struct code_range *range)
{
	struct code_range *last = map->count ? vec_last(map) : NULL;

	if (last && code_end(last) == range->address &&
	    last->kind == range->kind && last->flags == range->flags &&
	    !strcmp(last->owner, range->owner))
		last->size += range->size;
	else if (range->size)
		vec_push(map, *range);
}

static void add_part(code_map *map, struct code_range like, u64 start, u64 end)
{
	like.address = start;
	like.size = end - start;
	if (start < end)
		vec_push(map, like);
}

void settle_claims(code_map *open, code_map *claims, code_map *owned)
{
	code_map rest = {};
	size_t next = 0;

	vec_sort(claims, compare_keys);
	vec_for_each(range, open) {
		u64 at = range->address, end = code_end(range);

		for (;
		     next < claims->count && claims->items[next].address < end;
		     next++) {
			const struct code_range *claim = &claims->items[next];
			u64 start = max_u64(at, claim->address);

			add_part(&rest, *range, at, start);
			at = max_u64(start, min_u64(end, code_end(claim)));
			add_part(owned, *claim, start, at);
			/* The rest of it may cover the next range. */
			if (code_end(claim) > end)
				break;
		}
		add_part(&rest, *range, at, end);
	}
	vec_free(open);
	vec_free(claims);
	*open = rest;
}

const struct code_range *code_at(const code_map *map, u64 address)
{
	size_t count = vec_count_below(map, address + 1);
	const struct code_range *range = count ? &map->items[count - 1] : NULL;

	return range && in_span(address, range->address, range->size) ? range :
									NULL;
}
