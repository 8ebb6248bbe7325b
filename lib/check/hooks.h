/* SPDX-License-Identifier: GPL-2.0-only */
/* Gives names to the kernel's records of its hooks. */
#ifndef CHECK_HOOKS_H
#define CHECK_HOOKS_H

#include "replay/verdict.h"
#include "state/modules.h"
#include "state/state.h"

/* Adds to the verdict's attachments, and sorts them all; or sets its @hooks_unknown. */
void add_attachments(struct verdict *verdict, struct state *state,
		     const struct module_list *modules, bool with_holders);

#endif
