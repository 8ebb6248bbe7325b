/* SPDX-License-Identifier: GPL-2.0-only */
/* Jump labels, apart from the instructions that each architecture uses. */
#ifndef REPLAY_JUMP_TABLE_H
#define REPLAY_JUMP_TABLE_H

#include "replay/check.h"

/* The size of the site whose first bytes are @code; 0 if it is none. */
typedef u32 jump_site_size(const u8 *code);

/* Adds a hook for each entry. Its flags are 1 if it jumps while its key is off. */
int add_jump_labels(struct check *check, struct object *object,
		    jump_site_size *size_of, hook_judge *judge);

/* Writes @jump or @nop, whichever the key calls for. */
void choose_jump_label(struct check *check, struct object *object,
		       const struct hook *hook, struct site *site,
		       const void *jump, const void *nop);

#endif
