// SPDX-License-Identifier: GPL-2.0-only
#include "state/hook_records.h"

void visit_processes(struct walk *walk, bool may_skip, process_visitor *visit,
		     void *context)
{
	u64 first = walk_symbol(walk, "init_task");
	node_list leaders = walk_list(
		walk, member_address(walk, first, "task_struct.tasks"),
		"task_struct.tasks");

	vec_for_each(leader, &leaders) {
		u64 group = walk_field(walk, *leader, "task_struct.signal");
		node_list threads =
			walk_list(walk,
				  member_address(walk, group,
						 "signal_struct.thread_head"),
				  "task_struct.thread_node");

		visit(walk, *leader, &threads, context);
		vec_free(&threads);
		walk->broken &= !may_skip;
		if (!walk_spend(walk, 0))
			break;
	}
	vec_free(&leaders);
}
