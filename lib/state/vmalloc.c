// SPDX-License-Identifier: GPL-2.0-only
#include "state/code_search.h"

#define MAX_DEPTH 64
#define MAX_TREES 128

static u64 caller_in_tree(struct walk *walk, u64 root, u64 address)
{
	u32 link = walk_member(walk, "vmap_area.rb_node").offset;
	u64 node = walk_pointer(walk, root), vm;

	for (int depth = 0; node && depth < MAX_DEPTH; depth++) {
		u64 area = node - link;

		if (address < walk_field(walk, area, "vmap_area.va_start")) {
			node = walk_field(walk, node, "rb_node.rb_left");
		} else if (address >=
			   walk_field(walk, area, "vmap_area.va_end")) {
			node = walk_field(walk, node, "rb_node.rb_right");
		} else {
			vm = walk_field(walk, area, "vmap_area.vm");
			return vm ? walk_field(walk, vm, "vm_struct.caller") :
				    0;
		}
	}
	return 0;
}

/* Since Linux 6.9 the areas are spread over several trees. */
static u64 caller_in_forest(struct walk *walk, u64 address)
{
	u64 first = walk_variable(walk, "vmap_nodes", sizeof(u64), 0) +
		    walk_member(walk, "vmap_node.busy.root").offset;
	u64 count = walk_variable(walk, "nr_vmap_nodes", sizeof(u32), 0);
	u64 size = type_size(walk->facts->types, "vmap_node"), caller = 0;

	for (u64 i = 0; !caller && i < min_u64(count, MAX_TREES); i++)
		caller = caller_in_tree(walk, first + i * size, address);
	return caller;
}

u64 vmalloc_caller(struct walk *walk, u64 address)
{
	/* A tree that is being rebalanced, or is laid out anew, only leaves us no wiser. */
	struct walk own = { .facts = walk->facts };
	u64 root = walk_symbol(walk, "vmap_area_root");
	u64 caller = root ? caller_in_tree(&own, root, address) :
			    caller_in_forest(&own, address);

	walk_spend(walk, own.steps);
	return caller;
}
