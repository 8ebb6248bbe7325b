/* SPDX-License-Identifier: GPL-2.0-only */
/* Sites outside the code and constants: in variables, and in generated code. */
#ifndef CHECK_DATA_SITES_H
#define CHECK_DATA_SITES_H

#include "replay/verdict.h"

/* @disk may be NULL, for zeros. Keeps at most LONGEST_LOOSE_SITE bytes. */
void add_loose_site(struct verdict *verdict, struct object *object,
		    struct vp_range range, const void *disk, const void *live,
		    struct cause cause);
/* Gives each an area of its own. Call just before the tally. */
void attach_loose_sites(struct verdict *verdict);

#endif
