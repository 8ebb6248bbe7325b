// SPDX-License-Identifier: GPL-2.0-only
/* LIST_HOLDERS: the pins and processes that hold a BPF program or a perf event. */
#include <linux/perf_event.h>

#include "state/hook_records.h"
#include "state/records.h"
#include "util/util.h"

#define MAX_HOLDERS (1 << 17)
#define FILES_AT_ONCE 512
#define LONGEST_COMMAND 16

typedef VEC(struct holder) holder_list;

/* What is needed for each open file, looked up once. */
struct file_search {
	holder_list *list;
	u64 program, link, polled_link, perf_event;
};

static void add_holder(holder_list *list, struct holder holder)
{
	/* perf opens one event for each CPU. */
	if (list->count && holder.pid && vec_last(list)->pid == holder.pid &&
	    vec_last(list)->held == holder.held)
		return;
	holder.order = list->count;
	if (holder.held && list->count < MAX_HOLDERS)
		vec_push(list, holder);
}

static u64 held_by_link(struct walk *walk, u64 link)
{
	u64 program = walk_field(walk, link, "bpf_link.prog");

	return program ? program_id(walk, program) : 0;
}

static u64 held_by_event(struct walk *walk, u64 event)
{
	u64 program = walk_field(walk, event, "perf_event.prog");

	if (program)
		return program_id(walk, program);
	if (walk_field(walk, event, "perf_event.attr.type") ==
	    PERF_TYPE_BREAKPOINT)
		return walk_field(walk, event, "perf_event.attr.bp_addr");
	return walk_field(walk, event, "perf_event.tp_event");
}

static u64 held_by_file(struct walk *walk, const struct file_search *search,
			u64 file)
{
	u64 kind = walk_field(walk, file, "file.f_op"), object;

	if (!kind ||
	    (kind != search->program && kind != search->link &&
	     kind != search->polled_link && kind != search->perf_event))
		return 0;
	object = walk_field(walk, file, "file.private_data");
	if (kind == search->program)
		return program_id(walk, object);
	return kind == search->perf_event ? held_by_event(walk, object) :
					    held_by_link(walk, object);
}

static void add_files(struct walk *walk, const struct file_search *search,
		      u64 files, struct holder holder)
{
	u64 table = walk_field(walk, files, "files_struct.fdt");
	u64 count = walk_field(walk, table, "fdtable.max_fds");
	u64 pointers[FILES_AT_ONCE];

	table = walk_field(walk, table, "fdtable.fd");
	for (u64 at = 0; at < count && walk_spend(walk, 1);
	     at += FILES_AT_ONCE) {
		size_t some = min_u64(count - at, FILES_AT_ONCE);

		walk_bytes(walk, table + at * sizeof(u64), pointers,
			   some * sizeof(u64));
		for (size_t i = 0; i < some; i++) {
			holder.held = pointers[i] ? held_by_file(walk, search,
								 pointers[i]) :
						    0;
			add_holder(search->list, holder);
		}
	}
}

/* The first thread may have ended, and another may have files of its own. */
static void add_process(struct walk *walk, u64 leader, const node_list *threads,
			void *context)
{
	struct holder holder = { .pid = walk_field(walk, leader,
						   "task_struct.tgid") };
	u64 last = 0;

	walk_string(walk, member_address(walk, leader, "task_struct.comm"),
		    holder.name, LONGEST_COMMAND);
	vec_for_each(thread, threads) {
		u64 files = walk_field(walk, *thread, "task_struct.files");

		if (files && files != last)
			add_files(walk, context, files, holder);
		last = files ?: last;
	}
}

static void add_processes(struct walk *walk, holder_list *list)
{
	struct file_search search = { list, walk_symbol(walk, "bpf_prog_fops"),
				      walk_symbol(walk, "bpf_link_fops"),
				      walk_symbol(walk, "bpf_link_fops_poll"),
				      walk_symbol(walk, "perf_fops") };

	visit_processes(walk, true, add_process, &search);
}

static void add_pin(struct walk *walk, u64 inode, holder_list *list)
{
	u64 kind = walk_field(walk, inode, "inode.i_op");
	u64 object = walk_field(walk, inode, "inode.i_private");
	struct holder holder = {};

	if (is_symbol(walk, kind, "bpf_prog_iops"))
		holder.held = program_id(walk, object);
	else if (is_symbol(walk, kind, "bpf_link_iops"))
		holder.held = held_by_link(walk, object);
	if (holder.held)
		read_inode_path(walk, inode, holder.name, sizeof(holder.name));
	if (*holder.name)
		add_holder(list, holder);
}

static void add_pins(struct walk *walk, holder_list *list)
{
	u64 type = walk_symbol(walk, "bpf_fs_type");
	node_list mounts;

	if (!type)
		return;
	mounts = walk_buckets(
		walk, member_address(walk, type, "file_system_type.fs_supers"),
		1, "super_block.s_instances");
	vec_for_each(mount, &mounts) {
		node_list inodes = walk_list(
			walk,
			member_address(walk, *mount, "super_block.s_inodes"),
			"inode.i_sb_list");

		vec_for_each(inode, &inodes)
			add_pin(walk, *inode, list);
		vec_free(&inodes);
	}
	vec_free(&mounts);
}

static struct blob walk_once(struct walk *walk)
{
	holder_list list = {};

	add_pins(walk, &list);
	add_processes(walk, &list);
	return records_of(&list);
}

/* After trouble there are none, and the hooks' owners are unknown. */
struct blob walk_holders(struct walk *outer)
{
	struct walk walk = { .facts = outer->facts };
	struct blob records;

	return walk_patiently(&walk, walk_once, &records) ? records :
							    (struct blob){};
}
