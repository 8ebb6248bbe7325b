// SPDX-License-Identifier: GPL-2.0-only
#include "check/compare.h"
#include "check/steps.h"
#include "replay/link.h"
#include "replay/lists.h"

/* A table's entry points at the start of an instruction or two. */
#define SITE_REACH 16
#define LONGEST_PROBE 5

static bool is_unknown_table(const struct check *check, const char *name)
{
	const char *suffix = strstr(name, "_sites");

	if (!suffix || strcmp(suffix, "_sites") != 0)
		return false;
	for (const char *const *known = check->arch->known_tables; *known;
	     known++)
		if (!strcmp(name, *known))
			return false;
	return true;
}

/* We cannot say that such a site is right, so it is not explained; nor that it is wrong. */
static void excuse_listed_sites(struct check *check, struct object *object,
				const struct section *section, size_t first)
{
	const u8 *entries = object_bytes(object, section->start, section->size);
	const char *detail = verdict_text(
		check->verdict,
		"listed in %s, a table that this program does not know",
		section->name);
	struct site *sites = object->sites.items + first;
	size_t count = object->sites.count - first;

	verdict_add_gap(
		check->verdict, object,
		(struct vp_range){ section->start, section->size }, GAP_EXCUSED,
		verdict_text(
			check->verdict,
			"%s is a site table that this program does not know",
			section->name));
	for (u64 at = 0; entries && at + sizeof(s32) <= section->size;
	     at += sizeof(s32)) {
		u64 target = get_relative(entries + at, section->start + at);

		for (size_t i =
			     count_below(sites, count, sizeof(*sites), target);
		     i < count && sites[i].address < target + SITE_REACH; i++) {
			sites[i].checked = UNCONFIRMED;
			sites[i].detail = detail;
			vec_last(&check->verdict->gaps)->kind = GAP_FAILED;
		}
	}
}

/* The places that the kernel rewrites while it runs, by address. */
static range_list dynamic_places(const struct object *object)
{
	range_list places = {};

	vec_for_each(dynamic, &object->dynamic_sites) {
		const struct site *site = &object->sites.items[dynamic->site];

		vec_push(&places,
			 (struct vp_range){ site->address, site->size });
	}
	vec_sort(&places, compare_keys);
	return places;
}

/* A site or a table that reaches into unread bytes is not replayed, and is left truncated. */
static bool may_be_truncated(const struct check *check,
			     const struct object *object,
			     const struct site *site)
{
	u64 last = site->address + site->size - 1;

	return check->live->failure &&
	       (failed_to_read(check, site->address + LARGEST_PATCH) ||
		failed_to_read(check, last - LARGEST_PATCH) ||
		(lies_in_unsorted_table(object, site->address) &&
		 lies_in_unsorted_table(object, last)));
}

/* Such a site may be right or wrong, so it is no finding. Returns whether there is any. */
static bool excuse_doubtful_sites(struct check *check, struct object *object,
				  size_t first, const char *why)
{
	range_list places = dynamic_places(object);
	bool any = false;

	for (struct site *site = object->sites.items + first;
	     site < object->sites.items + object->sites.count; site++)
		if (wrong_bytes_lie_in(object, site, &places) ||
		    (site->size <= LONGEST_PROBE &&
		     check->arch->looks_like_probe(check, object,
						   site->address)) ||
		    may_be_truncated(check, object, site)) {
			site->checked = UNCONFIRMED;
			site->detail = why;
			any = true;
		}
	vec_free(&places);
	return any;
}

static void excuse_sites_in_flux(struct check *check, struct object *object,
				 size_t first)
{
	if (excuse_doubtful_sites(
		    check, object, first,
		    "that the kernel may have been rewriting just then"))
		verdict_add_gap(
			check->verdict, object, (struct vp_range){}, GAP_FAILED,
			"the kernel was patching itself at that moment, so some sites cannot be judged; take it again");
}

static void excuse_possible_probes(struct check *check, struct object *object,
				   size_t first)
{
	for (struct site *site = object->sites.items + first;
	     site < object->sites.items + object->sites.count; site++)
		if (check->arch->looks_like_probe(check, object,
						  site->address) &&
		    !probes_are_known(check)) {
			site->checked = UNCONFIRMED;
			site->detail = "that may be a kprobe: root can tell";
		}
}

void report_unexplained(struct check *check, struct object *object,
			bool caught_patching)
{
	size_t first = object->sites.count;

	add_unexplained(object);
	if (object->sites.count > first) {
		excuse_possible_probes(check, object, first);
		/* A source's failure has a gap of its own, so the check cannot pass. */
		if (check->live->failure)
			excuse_doubtful_sites(
				check, object, first,
				"that may depend on what could not be read");
		else if (caught_patching ||
			 (object->module &&
			  loaded_module_of(object->module)->in_transit))
			excuse_sites_in_flux(check, object, first);
	}
	vec_for_each(section, &object->sections)
		if (object->areas.count &&
		    is_unknown_table(check, section->name))
			excuse_listed_sites(check, object, section, first);
}
