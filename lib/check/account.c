// SPDX-License-Identifier: GPL-2.0-only
#include "check/compare.h"
#include "check/steps.h"

/* @covered is by address, and its ranges may overlap. */
static void add_gaps_between(struct verdict *verdict,
			     const struct object *object, struct vp_range due,
			     const range_list *covered)
{
	u64 at = due.start, end = due.start + due.size;

	for (size_t i = 0; at < end; i++) {
		struct vp_range next = i < covered->count ?
					       covered->items[i] :
					       (struct vp_range){ end, 0 };

		if (next.start > at)
			verdict_add_gap(verdict, object,
					(struct vp_range){
						at,
						min_u64(next.start, end) - at },
					GAP_FAILED, "it was not compared");
		at = max_u64(at, next.start + next.size);
	}
}

static void account_for(struct verdict *verdict, const struct object *object)
{
	range_list covered = {};

	vec_for_each(area, &object->areas)
		vec_push(&covered,
			 (struct vp_range){ area->start, area->size });
	vec_for_each(gap, &verdict->gaps)
		if (gap->object == object)
			vec_push(&covered, gap->range);
	vec_sort(&covered, compare_keys);
	vec_for_each(due, &object->due)
		add_gaps_between(verdict, object, *due, &covered);
	vec_free(&covered);
}

void account_for_every_byte(struct verdict *verdict)
{
	vec_for_each(object, &verdict->objects)
		account_for(verdict, *object);
}
