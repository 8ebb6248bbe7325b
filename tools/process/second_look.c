// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "process/inspection.h"

#define LOOKS 16
#define LONGEST_PAUSE_US 1000

struct watch {
	const struct process *process;
	const struct layout *layout;
	mapping_list maps; /* at this look */
	u8 *page;
};

void add_doubt(doubt_list *doubts, const struct process *process,
	       struct doubt doubt)
{
	u64 page = doubt.address & -process->page_size;

	if (doubts->count &&
	    (vec_last(doubts)->address & -process->page_size) == page)
		return;
	doubt.size =
		min_u64(doubt.size, page + process->page_size - doubt.address);
	doubt.always_private = true;
	vec_push(doubts, doubt);
}

/* mprotect() splits and joins mappings, which moves nothing. */
static bool has_moved(const struct watch *watch, u64 address)
{
	const struct mapping *now = mapping_at(&watch->maps, address);

	return !now ||
	       !same_contents(now, mapping_at(&watch->process->maps, address));
}

static bool image_has_moved(const struct watch *watch,
			    const struct image *image)
{
	vec_for_each(part, &image->parts)
		if (same_file((*part)->mapping, image->file->mapping) &&
		    has_moved(watch, (*part)->start))
			return true;
	return false;
}

/*
 * The maps are read piece by piece, and so can show one library's code between the
 * remains of another. Other memory is a library's only while the library stays.
 */
static bool lost_its_library(const struct watch *watch, u64 address)
{
	const struct image *image = part_at(watch->layout, address)->image;

	return image->file &&
	       !same_file(mapping_at(&watch->process->maps, address),
			  image->file->mapping) &&
	       image_has_moved(watch, image);
}

static void look_at(struct watch *watch, struct doubt *doubt)
{
	enum page_kind kind;

	doubt->moved = has_moved(watch, doubt->address) ||
		       lost_its_library(watch, doubt->address);
	if (doubt->moved || !doubt->bytes)
		return;
	if (process_read(watch->process, doubt->address, watch->page,
			 doubt->size) < doubt->size ||
	    memcmp(watch->page, doubt->bytes, doubt->size) != 0)
		doubt->changed = true;
	kind = page_kind_at(watch->process, doubt->address);
	doubt->ever_from_file |= kind == PAGE_FROM_FILE;
	doubt->ever_private |= kind == PAGE_PRIVATE;
	doubt->always_private &= kind == PAGE_PRIVATE;
}

/* Returns how many doubts are still in place, or -1. */
static long look_at_all(struct watch *watch, doubt_list *doubts)
{
	long left = 0;

	maps_free(&watch->maps);
	if (process_read_maps(watch->process, &watch->maps))
		return -1;
	vec_for_each(doubt, doubts) {
		if (!doubt->moved)
			look_at(watch, doubt);
		left += !doubt->moved;
	}
	return left;
}

/* The pauses let the process run, and are uneven so as not to keep step with it. */
int watch_doubts(doubt_list *doubts, const struct process *process,
		 const struct layout *layout)
{
	struct watch watch = { process, layout,
			       .page = xcalloc(process->page_size, 1) };
	long left = doubts->count;

	for (int look = 0; look < LOOKS && left > 0; look++) {
		if (look)
			usleep(random() % LONGEST_PAUSE_US);
		left = look_at_all(&watch, doubts);
	}
	maps_free(&watch.maps);
	free(watch.page);
	return left < 0 ? -1 : 0;
}
