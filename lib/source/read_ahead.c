// SPDX-License-Identifier: GPL-2.0-only
#include "source/source.h"

/* More than any usual kernel has; it bounds what a damaged file can ask for. */
#define MAX_BYTES_AHEAD (128 << 20)

/* A failure is left for the ordinary read to meet again, and to report. */
static void read_ranges(void *argument)
{
	struct live *live = argument;
	u64 room = MAX_BYTES_AHEAD;

	vec_for_each(range, &live->ranges) {
		if (range->generated || !range->code || range->size > room)
			continue;
		room -= range->size;
		range->ahead = blob_new(range->size);
		if (!live->ops->read(live, range->start, range->ahead.bytes,
				     range->size))
			blob_free(&range->ahead);
	}
}

struct job *live_read_ahead(struct live *live)
{
	return job_start(read_ranges, live);
}

bool live_read_blob(struct live *live, struct vp_range range,
		    struct blob *bytes)
{
	vec_for_each(own, &live->ranges)
		if (own->start == range.start &&
		    own->ahead.size >= range.size) {
			*bytes = own->ahead;
			bytes->size = range.size;
			own->ahead = (struct blob){};
			return true;
		}
	*bytes = blob_new(range.size);
	if (live_read(live, range.start, bytes->bytes, range.size))
		return true;
	blob_free(bytes);
	return false;
}
