/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A range that is compared. Its bytes are held once: they start as the file's, and the
 * replay turns them into the expected ones. What they were comes from an undo log, and
 * the live bytes are kept only while they may differ.
 */
#ifndef REPLAY_AREA_H
#define REPLAY_AREA_H

#include "source/live.h"

/* What a few bytes were before a change. */
struct undo {
	u64 bytes;
	u64 offset : 56;
	u64 size : 8;
};

struct area {
	u64 start;
	u64 size;
	bool code;
	bool is_settled; /* the live bytes are the expected ones, for good */
	u8 *expected; /* in its object's span */

	/* The rest is area.c's. */
	struct blob live;
	bool *has_page; /* of @live, where NULL means all; any other is as expected */
	VEC(struct undo) undo;
	size_t undo_of_linking; /* how much of that */
	struct blob disk, linked; /* made on first need */
};

/* Reads the live bytes of a new area. False if they cannot all be read. */
bool area_read(struct area *area, struct live *live);
void area_free(struct area *area);

/* Call before changing those expected bytes. Offsets count from the area's start. */
void area_will_change(struct area *area, u64 offset, u32 size);
void area_is_linked(struct area *area);
/* Compares. If nothing differs it lets the live bytes go, and returns true. */
bool area_settle(struct area *area);
/* A new area with the same history. */
struct area area_part(struct area *area, u64 offset, u64 size);
/* Takes over @bytes, which stand in for the file's from now on. */
void area_replace_disk(struct area *area, struct blob bytes);

/* Only @size bytes are valid. They may be written only if the area is not settled. */
u8 *area_live_at(struct area *area, u64 offset, u64 size);
const u8 *area_disk(struct area *area);
/* As on disk, but with the addresses filled in. */
u8 *area_linked(struct area *area);
/* A bit for each byte that is not as on disk, among those that the replay has changed or found wrong. */
struct blob area_changes(struct area *area);

static inline const u8 *area_live(struct area *area)
{
	return area_live_at(area, 0, area->size);
}

/* A site counts its changed bytes in 24 bits. */
#define LONGEST_RUN (1 << 23)

/* The first offset from @from on at which they differ, or @size. */
u64 next_difference(const u8 *a, const u8 *b, u64 from, u64 size);
/* The next run of differing bytes, as offsets; a run bridges small gaps. */
bool next_run(const u8 *a, const u8 *b, u64 size, struct vp_range *run);

/* The next run of live bytes that are not as expected. */
static inline bool next_wrong_run(struct area *area, struct vp_range *run)
{
	return !area->is_settled &&
	       next_run(area->expected, area_live(area), area->size, run);
}

#endif
