// SPDX-License-Identifier: GPL-2.0-only
#include "check/steps.h"

void add_data_site(struct verdict *verdict, struct object *object,
		   struct vp_range range, const void *disk, const void *live,
		   struct cause cause)
{
	struct data_site in_data = {
		.site = { .address = range.start,
			  .size = min_u64(range.size, LONGEST_DATA_SITE) },
		.object = object
	};

	set_cause(&in_data.site, cause);
	if (disk)
		memcpy(in_data.disk, disk, in_data.site.size);
	memcpy(in_data.live, live, in_data.site.size);
	vec_push(&verdict->data_sites, in_data);
}

static void attach(const struct data_site *in_data)
{
	struct object *object = in_data->object;
	u32 size = in_data->site.size;

	vec_push(&object->owned, blob_copy(in_data->disk, size));
	vec_push(&object->areas,
		 (struct area){ .start = in_data->site.address,
				.size = size,
				.expected = vec_last(&object->owned)->bytes,
				.live = blob_copy(in_data->live, size) });
	area_will_change(vec_last(&object->areas), 0, size);
	vec_push(&object->sites, in_data->site);
}

/* A module that has left meanwhile has no areas, and what was read of it is void. */
void attach_data_sites(struct verdict *verdict)
{
	vec_for_each(in_data, &verdict->data_sites)
		if (in_data->object->areas.count)
			attach(in_data);
	vec_free(&verdict->data_sites);
}
