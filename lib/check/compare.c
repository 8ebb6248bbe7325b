// SPDX-License-Identifier: GPL-2.0-only
#include "check/compare.h"

void merge_ranges(range_list *ranges)
{
	size_t kept = 0;

	vec_sort(ranges, compare_keys);
	vec_for_each(range, ranges) {
		struct vp_range *last = kept ? &ranges->items[kept - 1] : NULL;

		if (last && ranges_overlap(*last, *range))
			last->size =
				max_u64(last->size, range->start + range->size -
							    last->start);
		else
			ranges->items[kept++] = *range;
	}
	ranges->count = kept;
}

/* Bytes that are not as the replay left them. */
struct fault {
	u64 address;
	u64 size;
	size_t spoilt; /* the last site that they spoil, counted from 1, or 0 */
};

typedef VEC(struct fault) fault_list;

static bool is_wrong(const struct object *object, const struct site *site)
{
	return memcmp(object_bytes(object, site->address, site->size),
		      object_live(object, site->address, site->size),
		      site->size) != 0;
}

/* One wrong byte spoils a whole site: its other bytes are not explained either. */
static void add_spoilt_sites(const struct object *object, fault_list *faults)
{
	vec_for_each(site, &object->sites)
		if (site->size <= LARGEST_PATCH && is_wrong(object, site))
			vec_push(faults,
				 (struct fault){ site->address, site->size,
						 site - object->sites.items +
							 1 });
}

static void merge_overlapping(fault_list *faults)
{
	size_t kept = 0;

	vec_sort(faults, compare_keys);
	vec_for_each(next, faults) {
		struct fault *last = kept ? &faults->items[kept - 1] : NULL;

		if (!last || next->address >= last->address + last->size) {
			faults->items[kept++] = *next;
			continue;
		}
		last->size = max_u64(last->size, next->address + next->size -
							 last->address);
		last->spoilt = max_u64(last->spoilt, next->spoilt);
	}
	faults->count = kept;
}

static const char *describe_fault(struct object *object,
				  const struct fault *fault)
{
	const struct site *spoilt;
	char *text;

	if (!fault->spoilt)
		return NOT_A_SITE;
	spoilt = &object->sites.items[fault->spoilt - 1];
	text = xasprintf("expected %s: %s", mechanisms[spoilt->mechanism].name,
			 spoilt->detail);
	vec_push(&object->owned, (struct blob){ .bytes = (u8 *)text });
	return text;
}

void add_unexplained(struct object *object)
{
	fault_list faults = {};

	vec_for_each(area, &object->areas)
		for (struct vp_range run = {}; next_wrong_run(area, &run);)
			vec_push(&faults,
				 (struct fault){ area->start + run.start,
						 run.size, 0 });
	if (faults.count)
		add_spoilt_sites(object, &faults);
	merge_overlapping(&faults);
	vec_for_each(fault, &faults)
		object_add_site(
			object, fault->address, fault->size,
			(struct cause){ MECH_UNEXPLAINED, BY_STATE,
					describe_fault(object, fault) });
	vec_free(&faults);
}

static bool lies_in(const range_list *places, u64 address)
{
	for (size_t i = vec_count_below(places, address + 1);
	     i-- && address - places->items[i].start <= LARGEST_PATCH;)
		if (in_span(address, places->items[i].start,
			    places->items[i].size))
			return true;
	return false;
}

bool wrong_bytes_lie_in(const struct object *object, const struct site *site,
			const range_list *places)
{
	const u8 *expected = object_bytes(object, site->address, site->size);
	const u8 *live = object_live(object, site->address, site->size);

	for (u32 at = 0; at < site->size; at++)
		if (expected[at] != live[at] &&
		    !lies_in(places, site->address + at))
			return false;
	return true;
}

/* Counts and clears those bits. */
static u32 claim_changes(u8 *bits, u64 offset, u32 size)
{
	u32 count = 0;

	for (u64 at = offset, end = offset + size; at < end; at += 8) {
		u32 mask = ((1U << min_u64(end - at, 8)) - 1) << at % 8;
		u16 word = get16(bits + at / 8);

		count += __builtin_popcount(word & mask);
		put_number(bits + at / 8, word & ~mask, sizeof(word));
	}
	return count;
}

void tally_sites(struct object *object)
{
	struct blob *changes = xcalloc(object->areas.count, sizeof(*changes));
	struct site *sites = object->sites.items;
	size_t kept = object->sites.count;

	vec_for_each(area, &object->areas)
		changes[area - object->areas.items] = area_changes(area);
	for (size_t i = object->sites.count; i--;) {
		const struct area *area =
			object_area(object, sites[i].address, sites[i].size);

		if (!area)
			continue;
		sites[i].changed = claim_changes(
			changes[area - object->areas.items].bytes,
			sites[i].address - area->start, sites[i].size);
		/* Bytes left as on disk are wrong too, where they should have changed. */
		if (sites[i].changed || sites[i].mechanism == MECH_UNEXPLAINED)
			sites[--kept] = sites[i];
	}
	object->sites.count -= kept;
	if (kept)
		memmove(sites, sites + kept,
			object->sites.count * sizeof(*sites));
	vec_free(&object->dynamic_sites);
	for (size_t i = 0; i < object->areas.count; i++)
		blob_free(&changes[i]);
	free(changes);
}
