// SPDX-License-Identifier: GPL-2.0-only
#include "check/compare.h"
#include "check/steps.h"
#include "util/util.h"

/* Fewer sites than this are few enough to read, and are reported as they are. */
#define MANY_SITES 32
/* Bytes in no known site have nothing to be a share of, so it takes more. */
#define MANY_STRAY_SITES 256
#define LARGEST_SITE 64

/* One way to describe how a site is wrong. Sites that agree have the same @way. */
struct symptom {
	u64 way;
	u64 kind;
	const struct site *site;
};

struct scan {
	const struct verdict *verdict;
	VEC(u64) kinds; /* of every site, right or wrong */
	VEC(struct symptom) symptoms;
	range_list mismatches;
	size_t counts[NR_MECHANISMS];
};

static u64 mix(u64 hash, const void *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++)
		hash = (hash ^ ((const u8 *)bytes)[i]) * 0x100000001b3;
	return hash;
}

/* Branches to one place have other bytes at each site. The place must be the kernel's. */
static void add_as_branch(struct scan *scan, const struct site *site,
			  const u8 *live, u64 kind)
{
	size_t head = site->size - sizeof(s32);
	u64 target = get_relative(live + head, site->address + site->size);
	const struct extent *extent = extent_at(scan->verdict, target);

	if (extent && !extent->object->module)
		vec_push(&scan->symptoms,
			 (struct symptom){ mix(mix(~kind, live, head), &target,
					       sizeof(target)),
					   kind, site });
}

static void scan_site(struct scan *scan, const struct object *object,
		      const struct site *site)
{
	const u8 *live = object_live(object, site->address, site->size);
	const u8 *expected = object_bytes(object, site->address, site->size);
	bool is_stray = site->mechanism == MECH_UNEXPLAINED;
	u64 kind = mix((u64)site->size << 8 | site->mechanism, expected,
		       is_stray ? site->size : 1);

	if (!is_stray)
		vec_push(&scan->kinds, kind);
	if (!memcmp(live, expected, site->size))
		return;
	vec_push(&scan->symptoms,
		 (struct symptom){ mix(kind, live, site->size), kind, site });
	if (!is_stray && site->size > sizeof(s32))
		add_as_branch(scan, site, live, kind);
}

/* An intruder hooks some sites. A model that is wrong is wrong for most of their kind. */
static bool is_systematic(const struct scan *scan, const struct symptom *first,
			  size_t count)
{
	size_t of_kind = vec_count_below(&scan->kinds, first->kind + 1) -
			 vec_count_below(&scan->kinds, first->kind);

	if (first->site->mechanism == MECH_UNEXPLAINED)
		return count >= MANY_STRAY_SITES &&
		       !strcmp(first->site->detail, NOT_A_SITE);
	return count >= MANY_SITES && 2 * count >= of_kind;
}

static void find_mismatches(struct scan *scan)
{
	vec_sort(&scan->kinds, compare_keys);
	vec_sort(&scan->symptoms, compare_keys);
	for (size_t first = 0, end = 0; first < scan->symptoms.count;
	     first = end) {
		const struct symptom *group = &scan->symptoms.items[first];

		while (end < scan->symptoms.count &&
		       scan->symptoms.items[end].way == group->way)
			end++;
		if (!is_systematic(scan, group, end - first))
			continue;
		scan->counts[group->site->mechanism] += end - first;
		for (size_t i = 0; i < end - first; i++)
			vec_push(&scan->mismatches,
				 (struct vp_range){ group[i].site->address,
						    group[i].site->size });
	}
	vec_sort(&scan->mismatches, compare_keys);
}

static void add_gaps(struct verdict *verdict, const struct scan *scan)
{
	for (enum mechanism mechanism = 0; mechanism < NR_MECHANISMS;
	     mechanism++) {
		if (!scan->counts[mechanism])
			continue;
		set_error(
			"%zu %s sites are all changed in the same way, so this program probably does not know how Linux %s patches them. "
			"Try a newer one, or report that with the kernel's package or configuration, and the output of --json",
			scan->counts[mechanism],
			mechanism == MECH_UNEXPLAINED ?
				"unknown" :
				mechanisms[mechanism].name,
			verdict->release);
		verdict_add_gap(verdict, NULL, (struct vp_range){}, GAP_FAILED,
				last_error());
	}
}

static bool is_finding(const struct site *site)
{
	return site->mechanism == MECH_UNEXPLAINED &&
	       site->checked != UNCONFIRMED;
}

static size_t count_findings(const struct verdict *verdict)
{
	size_t count = 0;

	vec_for_each(object, &verdict->objects)
		vec_for_each(site, &(*object)->sites)
			count += is_finding(site);
	return count;
}

void find_model_mismatch(struct verdict *verdict)
{
	struct scan scan = { .verdict = verdict };

	if (count_findings(verdict) < MANY_SITES)
		return;
	vec_for_each(object, &verdict->objects)
		vec_for_each(site, &(*object)->sites)
			if (site->size && site->size <= LARGEST_SITE &&
			    object_area(*object, site->address, site->size))
				scan_site(&scan, *object, site);
	find_mismatches(&scan);
	vec_for_each(object, &verdict->objects)
		vec_for_each(site, &(*object)->sites)
			if (is_finding(site) &&
			    wrong_bytes_lie_in(*object, site,
					       &scan.mismatches)) {
				site->checked = UNCONFIRMED;
				site->detail =
					"that is changed just as many others are";
			}
	add_gaps(verdict, &scan);
	vec_free(&scan.kinds);
	vec_free(&scan.symptoms);
	vec_free(&scan.mismatches);
}
