/* SPDX-License-Identifier: GPL-2.0-only */
/* Where a frame lies in the kernel at hand, which need not be the one that printed it. */
#ifndef OUTPUT_LOCATE_H
#define OUTPUT_LOCATE_H

#include "output/frame.h"

/* What the user should know about how a frame was read. */
enum doubt {
	NO_DOUBT,
	CONFIRMED, /* it has a name and an address, which agree */
	MAYBE_MOVED, /* they disagree, as they do for an inlined function */
	MOVED,
	RESIZED,
	AMBIGUOUS,
	NO_OFFSET,
	UNKNOWN_NAME,
	BAD_OFFSET,
	NOT_KERNEL, /* user space, or generated code */
	STRAY, /* a kernel address without a name, in no object */
	NR_DOUBTS,
};

typedef VEC(u64) address_list;

/* Adds one address, or none, or one for each of several functions of one name. */
enum doubt locate_frame(struct symbol_finder *finder, const struct frame *frame,
			address_list *addresses);

static inline bool is_kernel_address(u64 address)
{
	return address >> 63;
}

#endif
