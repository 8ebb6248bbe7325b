/* SPDX-License-Identifier: GPL-2.0-only */
/* One struct module, read from the kernel's memory. */
#ifndef STATE_MODULE_STRUCT_H
#define STATE_MODULE_STRUCT_H

#include "state/walk.h"

enum module_phase {
	MODULE_LIVE,
	MODULE_IN_TRANSIT, /* its init or exit function may be running */
	MODULE_UNFORMED,
};

/* Each struct module on the kernel's list. */
node_list module_structs(struct walk *walk);
enum module_phase read_module_phase(struct walk *walk, u64 module);
/* A number that differs for each load. */
u64 read_module_generation(struct walk *walk, u64 module);
void read_module(struct walk *walk, u64 module, struct vp_module *info);
void read_module_symbols(struct walk *walk, u64 module, symbol_visitor *visit,
			 void *context);

#endif
