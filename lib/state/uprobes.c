// SPDX-License-Identifier: GPL-2.0-only
#include "state/walkers.h"

/* Inside the kernel, a device's number has this many bits for the minor. */
#define MINOR_BITS 20

static struct uprobe_record read_uprobe(struct walk *walk, u64 uprobe)
{
	u64 inode = walk_field(walk, uprobe, "uprobe.inode");
	u32 device = walk_field(walk, walk_field(walk, inode, "inode.i_sb"),
				"super_block.s_dev");

	return (struct uprobe_record){
		.offset = walk_field(walk, uprobe, "uprobe.offset"),
		.inode = walk_field(walk, inode, "inode.i_ino"),
		.file_size = walk_field(walk, inode, "inode.i_size"),
		.major = device >> MINOR_BITS,
		.minor = device & ((1 << MINOR_BITS) - 1),
	};
}

struct blob walk_uprobes(struct walk *walk)
{
	u64 root = walk_head(walk, "uprobes_tree", "uprobe_mmap");
	node_list nodes = root ? walk_tree(walk, root, "uprobe.rb_node") :
				 (node_list){};
	VEC(struct uprobe_record) records = {};

	vec_for_each(node, &nodes)
		vec_push(&records, read_uprobe(walk, *node));
	vec_free(&nodes);
	vec_sort(&records, compare_keys);
	return records_of(&records);
}
