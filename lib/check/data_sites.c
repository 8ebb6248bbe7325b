// SPDX-License-Identifier: GPL-2.0-only
#include "check/steps.h"

void add_loose_site(struct verdict *verdict, struct object *object,
		    struct vp_range range, const void *disk, const void *live,
		    struct cause cause)
{
	struct loose_site loose = {
		.site = { .address = range.start,
			  .size = min_u64(range.size, LONGEST_LOOSE_SITE) },
		.object = object
	};

	set_cause(&loose.site, cause);
	if (disk)
		memcpy(loose.disk, disk, loose.site.size);
	memcpy(loose.live, live, loose.site.size);
	vec_push(&verdict->loose_sites, loose);
}

static void attach(const struct loose_site *loose)
{
	struct object *object = loose->object;
	u32 size = loose->site.size;

	vec_push(&object->owned, blob_copy(loose->disk, size));
	vec_push(&object->areas,
		 (struct area){ .start = loose->site.address,
				.size = size,
				.expected = vec_last(&object->owned)->bytes,
				.disk = blob_copy(loose->disk, size),
				.live = blob_copy(loose->live, size) });
	vec_push(&object->sites, loose->site);
}

/* A module that has left meanwhile has no areas, and what was read of it is void. */
void attach_loose_sites(struct verdict *verdict)
{
	vec_for_each(loose, &verdict->loose_sites)
		if (loose->object->areas.count)
			attach(loose);
	vec_free(&verdict->loose_sites);
}
