// SPDX-License-Identifier: GPL-2.0-only
#include "check/compare.h"
#include "check/steps.h"

/* A site that touches a range lies within this of it, and so does its hunk of a listing. */
#define MARGIN (LARGEST_PATCH + 1ULL)

/* The parts of @area that are near @scope, as offsets. */
static range_list parts_near(const struct area *area, const range_list *scope,
			     u64 margin)
{
	range_list parts = {};

	vec_for_each(range, scope) {
		u64 start = range->start - area->start,
		    end = start + range->size;

		if (start >= area->size)
			continue;
		start -= min_u64(start, margin);
		end = min_u64(end + margin, area->size);
		vec_push(&parts, (struct vp_range){ start, end - start });
	}
	merge_ranges(&parts);
	return parts;
}

bool limit_replay(struct object *object, const range_list *scope)
{
	bool is_wanted = false;

	vec_for_each(area, &object->areas) {
		/* Sites across the edge of a part must be replayed too. */
		range_list parts = parts_near(area, scope, 2 * MARGIN);
		u64 at = 0;

		is_wanted |= parts.count;
		vec_push(&parts, (struct vp_range){ area->size, 0 });
		vec_for_each(part, &parts) {
			if (area->code)
				vec_push(&object->skipped,
					 (struct vp_range){ area->start + at,
							    part->start - at });
			at = part->start + part->size;
		}
		vec_free(&parts);
	}
	vec_sort(&object->skipped, compare_keys);
	return is_wanted;
}

/* What has not been replayed whole must not look compared. */
static void cut_to_scope(struct object *object, const range_list *scope)
{
	__auto_type whole = object->areas;

	object->areas = (__typeof__(whole)){};
	vec_free(&object->due);
	vec_for_each(area, &whole) {
		range_list parts = parts_near(area, scope, MARGIN);

		vec_for_each(part, &parts)
			vec_push(&object->areas,
				 area_part(area, part->start, part->size));
		vec_free(&parts);
		area_free(area);
	}
	vec_free(&whole);
}

static bool is_settled(const struct verdict *verdict, struct vp_range range)
{
	const struct extent *extent = extent_at(verdict, range.start);
	const struct area *area =
		extent ? object_area(extent->object, range.start, range.size) :
			 NULL;

	return area && area->is_settled;
}

bool compare_scope(struct check *check, const range_list *scope)
{
	vec_for_each(object, &check->verdict->objects)
		cut_to_scope(*object, scope);
	vec_for_each(object, &check->verdict->objects)
		explain_leftovers(check, *object);
	drop_departed_modules(check->verdict, check->modules);
	vec_for_each(range, scope)
		if (!is_settled(check->verdict, *range))
			return false;
	return true;
}
