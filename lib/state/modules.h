/* SPDX-License-Identifier: GPL-2.0-only */
/* The loaded modules: as the source lists them, or else from the kernel's own list. */
#ifndef STATE_MODULES_H
#define STATE_MODULES_H

#include "state/walk.h"

struct loaded_module {
	struct vp_module info; /* first: others hold pointers to it */
	u64 address; /* of its struct module; 0 if the source listed it */
	/* A dump caught it loading or unloading, and so perhaps half patched. */
	bool in_transit;
};

struct module_list {
	const struct facts *facts;
	VEC(struct loaded_module) all;
};

/* After a failure the list is empty. Free it either way. */
int modules_read(struct module_list *list, const struct facts *facts);
void modules_free(struct module_list *list);

static inline const struct loaded_module *
loaded_module_of(const struct vp_module *info)
{
	return (const struct loaded_module *)info;
}

/*
 * Whether that load of the module is over, so that what was read of it may be
 * anything. If that cannot be told it has not left, and the source has failed.
 */
bool module_has_left(const struct module_list *list,
		     const struct vp_module *module);
/* Visits the modules' symbols, and perhaps others. False if the source has failed. */
bool visit_module_symbols(const struct module_list *list, symbol_visitor *visit,
			  void *context);

/* module_struct.c: One struct module, read from the kernel's memory. */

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
