// SPDX-License-Identifier: GPL-2.0-only
#include "check/compare.h"

#define BLOCK 512
#define PREFETCH_DISTANCE 16
/* A foreign instruction can share a few bytes with the one that it replaces. */
#define BRIDGED_GAP 3

u64 next_difference(const u8 *a, const u8 *b, u64 from, u64 size)
{
	while (from + BLOCK <= size && !memcmp(a + from, b + from, BLOCK))
		from += BLOCK;
	while (from < size && a[from] == b[from])
		from++;
	return min_u64(from, size);
}

bool next_run(const u8 *a, const u8 *b, u64 size, struct vp_range *run)
{
	u64 end = next_difference(a, b, run->start + run->size, size);

	run->start = end;
	for (u64 at = end; at < size && at <= end + BRIDGED_GAP &&
			   at - run->start < UINT32_MAX;
	     at++)
		if (a[at] != b[at])
			end = at + 1;
	run->size = end - run->start;
	return run->size;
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
		for (struct vp_range run = {};
		     next_run(area->expected, area->live.bytes, area->size,
			      &run);)
			vec_push(&faults,
				 (struct fault){ area->start + run.start,
						 run.size, 0 });
	if (faults.count)
		add_spoilt_sites(object, &faults);
	merge_overlapping(&faults);
	vec_for_each(fault, &faults) {
		struct site site = { .address = fault->address,
				     .size = fault->size,
				     .mechanism = MECH_UNEXPLAINED,
				     .detail = describe_fault(object, fault) };

		vec_push(&object->sites, site);
	}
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

/* @taken has a bit for each byte of the area. Returns whether any was free. */
static bool claim_bytes(const struct area *area, u8 *taken, struct site *site)
{
	const u8 *live = area->live.bytes, *disk = area->disk.bytes;
	u64 start = site->address - area->start, end = start + site->size;
	u32 changed = 0;
	bool any = false;

	for (u64 at = start; at < end; at++) {
		if (taken[at / 8] & 1 << at % 8)
			continue;
		taken[at / 8] |= 1 << at % 8;
		changed += live[at] != disk[at];
		any = true;
	}
	site->changed = changed;
	return any;
}

/* Nearly every site lies in another cache line than the last. */
static void prefetch_site(const struct area *area, const struct site *site)
{
	u64 offset = site->address - area->start;

	if (offset >= area->size)
		return;
	__builtin_prefetch(area->live.bytes + offset);
	__builtin_prefetch(area->disk.bytes + offset);
}

void tally_sites(struct object *object)
{
	struct blob *taken = xcalloc(object->areas.count, sizeof(*taken));
	struct site *sites = object->sites.items;
	size_t kept = object->sites.count;

	for (size_t i = 0; i < object->areas.count; i++)
		taken[i] = blob_new(object->areas.items[i].size / 8 + 1);
	for (size_t i = object->sites.count; i--;) {
		const struct area *area =
			object_area(object, sites[i].address, sites[i].size);

		if (area && i >= PREFETCH_DISTANCE)
			prefetch_site(area, &sites[i - PREFETCH_DISTANCE]);
		/* Bytes left as on disk are wrong too, where they should have changed. */
		if (area &&
		    claim_bytes(area, taken[area - object->areas.items].bytes,
				&sites[i]) &&
		    (sites[i].changed ||
		     sites[i].mechanism == MECH_UNEXPLAINED))
			sites[--kept] = sites[i];
	}
	object->sites.count -= kept;
	if (kept)
		memmove(sites, sites + kept,
			object->sites.count * sizeof(*sites));
	vec_free(&object->dynamic_sites);
	for (size_t i = 0; i < object->areas.count; i++)
		blob_free(&taken[i]);
	free(taken);
}
