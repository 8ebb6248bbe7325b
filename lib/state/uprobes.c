// SPDX-License-Identifier: GPL-2.0-only
#include <inttypes.h>
#include <stdio.h>

#include "state/hook_records.h"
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

static node_list all_uprobes(struct walk *walk)
{
	u64 root = walk_head(walk, "uprobes_tree", "uprobe_mmap");

	return root ? walk_tree(walk, root, "uprobe.rb_node") : (node_list){};
}

struct blob walk_uprobes(struct walk *walk)
{
	node_list nodes = all_uprobes(walk);
	VEC(struct uprobe_record) records = {};

	vec_for_each(node, &nodes)
		vec_push(&records, read_uprobe(walk, *node));
	vec_free(&nodes);
	vec_sort(&records, compare_keys);
	return records_of(&records);
}

static node_list consumers_of(struct walk *walk, u64 uprobe)
{
	u64 head = member_address(walk, uprobe, "uprobe.consumers");

	if (kernel_has_member(walk, "uprobe_consumer.cons_node"))
		return walk_list(walk, head, "uprobe_consumer.cons_node");
	return walk_chain(walk, walk_pointer(walk, head),
			  "uprobe_consumer.next", 0);
}

static void add_consumer(struct walk *walk, found_hooks *hooks,
			 struct hook_record record, u64 consumer)
{
	u64 on_return =
		walk_field(walk, consumer, "uprobe_consumer.ret_handler");
	u64 owner;

	record.kind = on_return ? HOOK_URETPROBE : HOOK_UPROBE;
	record.handler =
		walk_field(walk, consumer, "uprobe_consumer.handler") ?:
									on_return;
	if (is_symbol(walk, record.handler, "uprobe_dispatcher")) {
		owner = container_at(walk, consumer, "trace_uprobe.consumer");
		add_probe_users(walk, hooks, record, &(node_list){},
				member_address(walk, owner, "trace_uprobe.tp"));
		return;
	}
	if (is_symbol(walk, record.handler, "uprobe_multi_link_handler") ||
	    is_symbol(walk, record.handler, "uprobe_multi_link_ret_handler")) {
		owner = container_at(walk, consumer, "bpf_uprobe.consumer");
		owner = walk_field(walk, owner, "bpf_uprobe.link");
		set_program(walk, &record,
			    walk_field(walk, owner,
				       "bpf_uprobe_multi_link.link.prog"));
	}
	add_hook(walk, hooks, record, &(node_list){});
}

void find_uprobes(struct walk *walk, found_hooks *hooks)
{
	node_list uprobes = all_uprobes(walk);

	vec_for_each(uprobe, &uprobes) {
		node_list consumers = consumers_of(walk, *uprobe);
		struct hook_record record = {};
		char path[sizeof(record.target_name) -
			  sizeof("+0x0123456789abcdef")];

		read_inode_path(walk, walk_field(walk, *uprobe, "uprobe.inode"),
				path, sizeof(path));
		snprintf(record.target_name, sizeof(record.target_name),
			 "%s+0x%" PRIx64, path,
			 walk_field(walk, *uprobe, "uprobe.offset"));
		vec_for_each(consumer, &consumers)
			add_consumer(walk, hooks, record, *consumer);
		vec_free(&consumers);
	}
	vec_free(&uprobes);
}
