// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <stdio.h>

#include "source/live.h"
#include "source/source.h"

void live_close(struct live *live)
{
	if (live->ops && live->ops->close)
		live->ops->close(live);
	vec_for_each(range, &live->ranges) {
		free(range->name);
		blob_free(&range->ahead);
	}
	vec_free(&live->ranges);
	vec_free(&live->withheld);
	vec_free(&live->modules);
	blob_free(&live->saved_state);
	free(live->vmcoreinfo);
	free(live->saved_gap);
	free(live->failure);
	free(live->path);
	*live = (struct live){};
}

static const char *explain(const struct live *live, int error)
{
	if (live->running)
		return explain_refusal(live->path, error);
	if (error == ENODATA)
		return "that part is missing, as the file was cut short or filtered";
	return error == EIO ? "the file is damaged, or its disk is" :
			      strerror(error);
}

void live_keep_failure(struct live *live, const char *message)
{
	if (!live->failure)
		live->failure = xstrdup(message);
}

void live_note_failure(struct live *live, const char *what)
{
	int error = errno;

	if (!live->failure)
		live->failure = xasprintf("cannot read %s from %s: %s", what,
					  live->path, explain(live, error));
	errno = error;
}

bool live_read(struct live *live, u64 address, void *buffer, size_t size)
{
	char what[sizeof("the memory at 0x") + 16];

	errno = ENXIO;
	if (live->ops && live->ops->read(live, address, buffer, size))
		return true;
	if (errno != ENXIO) {
		sprintf(what, "the memory at 0x%" PRIx64, address);
		live_note_failure(live, what);
	}
	return false;
}

void live_add_range(struct live *live, const char *name, struct vp_range range,
		    bool code)
{
	if (range.size)
		vec_push(&live->ranges,
			 (struct live_range){ .start = range.start,
					      .size = range.size,
					      .name = xstrdup(name),
					      .code = code });
}

/*
 * arm64's text ends on a 64 KiB boundary, and the hypervisor's may reach that far.
 * Without CONFIG_KALLSYMS_ALL it is the only hole, and no constants follow it.
 */
static bool may_end_the_source(const struct live *live, struct vp_range hole)
{
	const u64 segment_alignment = 64 << 10;

	return live->withheld.count == 1 &&
	       !((hole.start + hole.size) % segment_alignment);
}

static bool has_neighbours(const struct live *live, struct vp_range hole)
{
	bool before = false, behind = false;

	vec_for_each(range, &live->ranges) {
		if (range->start + range->size == hole.start) {
			before = true;
			behind |= range->code && may_end_the_source(live, hole);
		}
		behind |= range->start == hole.start + hole.size;
	}
	return before && behind;
}

bool live_has_all_ranges(const struct live *live)
{
	bool has_code = false;

	vec_for_each(hole, &live->withheld)
		if (!has_neighbours(live, *hole))
			return false;
	vec_for_each(range, &live->ranges)
		has_code |= range->code && !range->generated;
	return has_code;
}
