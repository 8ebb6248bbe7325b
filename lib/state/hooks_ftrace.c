// SPDX-License-Identifier: GPL-2.0-only
/* ftrace's users, but for those that only serve kprobes, fprobes, BPF or live patches. */
#include "state/hook_records.h"
#include "state/walkers.h"

static bool serves_others(struct walk *walk, u64 ops)
{
	u64 callback = tracer_callback(walk, ops);

	return is_symbol(walk, callback, "kprobe_ftrace_handler") ||
	       is_symbol(walk, callback, "klp_ftrace_handler") ||
	       is_fprobe_callback(walk, callback) ||
	       is_symbol(walk, ops, "fprobe_ftrace_ops") ||
	       (kernel_has_member(walk, "ftrace_ops.ops_func") &&
		is_symbol(walk, walk_field(walk, ops, "ftrace_ops.ops_func"),
			  "bpf_tramp_ftrace_ops_func"));
}

/* Each tracer of an instance goes by that instance's filter. */
static void find_instance(struct walk *walk, struct hook_record *record,
			  u64 ops)
{
	u64 filter = walk_field(walk, ops, "ftrace_ops.func_hash");
	node_list instances = trace_instances(walk);

	vec_for_each(instance, &instances) {
		u64 own = walk_field(walk, *instance, "trace_array.ops");

		if (own &&
		    filter == walk_field(walk, own, "ftrace_ops.func_hash"))
			set_tracefs_place(walk, record, *instance,
					  "current_tracer");
	}
	vec_free(&instances);
	if (is_symbol(walk, record->handler, "function_trace_probe_call"))
		set_tracefs_place(
			walk, record,
			walk_field(walk,
				   container_at(walk, ops,
						"ftrace_func_probe.ops"),
				   "ftrace_func_probe.tr"),
			"set_ftrace_filter");
}

static void add_user(struct walk *walk, found_hooks *hooks, u64 ops,
		     enum hook_kind kind, u64 handler)
{
	bool on_all;
	node_list targets = tracer_sites(walk, ops, &on_all);
	struct hook_record record = { .handler = handler,
				      .kind = kind,
				      .flags = HOOK_AT_ENTRY |
					       (on_all ? HOOK_ON_ALL : 0) };

	find_instance(walk, &record, ops);
	add_hook(walk, hooks, record, &targets);
	vec_free(&targets);
}

/* Since Linux 6.11 the graph tracer has several users, each with a filter. */
static void add_graph_users(struct walk *walk, found_hooks *hooks, u64 ops)
{
	node_list users;

	if (!kernel_has_member(walk, "fgraph_ops.ops")) {
		add_user(walk, hooks, ops, HOOK_GRAPH,
			 walk_pointer(walk,
				      walk_symbol(walk,
						  "__ftrace_graph_entry")));
		return;
	}
	users = walk_list(walk,
			  member_address(walk, ops, "ftrace_ops.subop_list"),
			  "fgraph_ops.ops.list");
	vec_for_each(user, &users)
		if (!is_symbol(walk, *user, "fprobe_graph_ops"))
			add_user(walk, hooks,
				 member_address(walk, *user, "fgraph_ops.ops"),
				 HOOK_GRAPH,
				 walk_field(walk, *user,
					    "fgraph_ops.entryfunc"));
	vec_free(&users);
}

/* Before Linux 5.19, BPF trampolines are among them. Their programs are listed instead. */
static void add_direct_calls(struct walk *walk, found_hooks *hooks, u64 ops)
{
	bool on_all;
	node_list sites = tracer_sites(walk, ops, &on_all);
	node_list bpf = kernel_has_member(walk, "bpf_trampoline.cur_image") ?
				trampoline_images(walk) :
				(node_list){};
	site_set directs = direct_calls(walk);

	vec_for_each(site, &sites) {
		const struct hash_entry *entry = find_entry(&directs, *site);

		if (entry && vec_count_below(&bpf, entry->direct) ==
				     vec_count_below(&bpf, entry->direct + 1))
			add_hook_at(
				walk, hooks,
				(struct hook_record){ .handler = entry->direct,
						      .kind = HOOK_FTRACE,
						      .flags = HOOK_AT_ENTRY },
				*site);
	}
	vec_free(&bpf);
	vec_free(&directs);
	vec_free(&sites);
}

void find_ftrace_users(struct walk *walk, found_hooks *hooks)
{
	node_list all = registered_tracers(walk);

	vec_for_each(ops, &all) {
		u64 callback = tracer_callback(walk, *ops);

		if (serves_others(walk, *ops))
			continue;
		if (is_symbol(walk, *ops, "graph_ops"))
			add_graph_users(walk, hooks, *ops);
		else if (is_symbol(walk, callback, "call_direct_funcs"))
			add_direct_calls(walk, hooks, *ops);
		else
			add_user(walk, hooks, *ops, HOOK_FTRACE, callback);
	}
	vec_free(&all);
}
