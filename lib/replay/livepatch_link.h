/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A live patch's links into other objects: klp_apply_section_relocs(). The kernel
 * makes them only while both the patch is enabled and its target is loaded.
 */
#ifndef REPLAY_LIVEPATCH_LINK_H
#define REPLAY_LIVEPATCH_LINK_H

#include "replay/check.h"

#define SHN_LIVEPATCH 0xff20

/* For a symbol called ".klp.sym.OBJECT.NAME,POSITION". */
bool find_livepatch_symbol(struct check *check, const char *name, u64 *address);

/* Whether the links of that relocation section of @patch must hold now. */
bool links_are_in_force(struct check *check, const struct object *patch,
			const char *section);
/*
 * For a link that need not: it may be unmade, or left over from an earlier load of
 * its target. Adapts @relocation to the live bytes; false if it is not to be applied.
 */
bool follow_idle_link(struct check *check, const struct object *patch,
		      bool is_resolved, struct relocation *relocation);

#endif
