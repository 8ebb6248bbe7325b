/* SPDX-License-Identifier: GPL-2.0-only */
/* Adds to a verdict what is attached to the kernel, its taints, and whose kernel it is. */
#ifndef CHECK_INVENTORY_H
#define CHECK_INVENTORY_H

#include "replay/verdict.h"
#include "state/modules.h"
#include "state/state.h"

/* @with_holders looks at every open file, to name the processes behind BPF and perf. */
void take_inventory(struct verdict *verdict, struct state *state,
		    const struct module_list *modules, bool with_holders);

#endif
