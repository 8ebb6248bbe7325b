/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads one image from memory and from its file. Each byte ends in an area or a gap. */
#ifndef PROCESS_READING_H
#define PROCESS_READING_H

#include "check/verify.h"
#include "process/inspection.h"

/* An image can be read several times, and only the last reading counts. */
struct reading {
	struct inspection *inspection;
	const struct image *image;
	struct object *object;
	VEC(struct gap) gaps;
	VEC(struct vp_range) unread; /* of the memory; not among the gaps */
};

/* Replaces the object. Fails only over a file that the user named. */
int read_image(struct reading *reading, const struct verify_options *options);
/* Turns all that was compared or could not be read into gaps. */
void discard_reading(struct reading *reading, enum gap_kind kind,
		     const char *reason);
/* Leaves the object, which is the verdict's. */
void reading_free(struct reading *reading);

#endif
