/* SPDX-License-Identifier: GPL-2.0-only */
/* Adds to a verdict what is attached to the kernel, its taints, and whose kernel it is. */
#ifndef VERDICT_INVENTORY_H
#define VERDICT_INVENTORY_H

#include "kernel/modules.h"
#include "kernel/state.h"
#include "link/verdict.h"

/* @with_holders looks at every open file, to name the processes behind BPF and perf. */
void take_inventory(struct verdict *verdict, struct state *state,
		    const struct module_list *modules, bool with_holders);

#endif
