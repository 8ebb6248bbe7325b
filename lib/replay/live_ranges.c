// SPDX-License-Identifier: GPL-2.0-only
#include "replay/link.h"
#include "source/source.h"

#define PAGE 4096

struct obstacle {
	enum gap_kind kind;
	const char *reason;
};

static const struct obstacle withheld = {
	GAP_WITHHELD, "withheld: the kernel must not read it"
};
static const struct obstacle unreadable = { GAP_FAILED,
					    "it could not be read" };
static const struct obstacle not_in_file = { GAP_FAILED,
					     "it is not in the file on disk" };

static bool add_if_readable(struct check *check, struct object *object,
			    struct vp_range range, bool code)
{
	struct area area = { range.start, range.size, code,
			     .expected = object_bytes(object, range.start,
						      range.size) };

	if (area.expected && area_read(&area, check->live)) {
		vec_push(&object->areas, area);
		return true;
	}
	area_free(&area);
	return false;
}

/* The file says where the hypervisor is, so that a source cannot withhold at will. */
static bool is_hypervisor(const struct check *check, struct vp_range range)
{
	const u64 largest_page = 64 << 10;
	u64 start = kernel_symbol(check, "__hyp_text_start");

	return start && start - range.start < largest_page &&
	       range.start + range.size ==
		       kernel_symbol(check, "__hyp_text_end");
}

/* Why the bytes from @start on cannot be compared, or NULL. Lowers *@end to a page. */
static const struct obstacle *obstacle_at(const struct check *check,
					  const struct object *object,
					  u64 start, u64 *end)
{
	u8 page[PAGE];

	*end = min_u64(*end, align_up(start + 1, PAGE));
	vec_for_each(range, &check->live->withheld)
		if (in_span(start, range->start, range->size)) {
			*end = min_u64(*end, range->start + range->size);
			return is_hypervisor(check, *range) ? &withheld :
							      &unreadable;
		}
	if (*end <= start || !live_read(check->live, start, page, *end - start))
		return &unreadable;
	return object_bytes(object, start, *end - start) ? NULL : &not_in_file;
}

static bool has_withheld_part(const struct check *check, struct vp_range range)
{
	vec_for_each(part, &check->live->withheld)
		if (ranges_overlap(*part, range))
			return true;
	return false;
}

void add_live_range(struct check *check, struct object *object,
		    struct vp_range range, bool code)
{
	u64 end = range.start + range.size;

	if (!range.size || (!has_withheld_part(check, range) &&
			    add_if_readable(check, object, range, code)))
		return;
	for (u64 start = range.start, next; start < end; start = next) {
		u64 page_end = end;
		const struct obstacle *obstacle =
			obstacle_at(check, object, start, &page_end);

		do {
			next = max_u64(page_end, start + 1);
			page_end = end;
		} while (next < end &&
			 obstacle_at(check, object, next, &page_end) ==
				 obstacle &&
			 page_end > next);
		range = (struct vp_range){ start, next - start };
		if (!obstacle && !add_if_readable(check, object, range, code))
			obstacle = &unreadable;
		if (obstacle)
			verdict_add_gap(check->verdict, object, range,
					obstacle->kind, obstacle->reason);
	}
}
