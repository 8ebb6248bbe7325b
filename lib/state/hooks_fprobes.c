// SPDX-License-Identifier: GPL-2.0-only
/* fprobes, on which BPF's kprobe-multi links and tracefs's fprobe events are built. */
#include "state/hook_records.h"
#include "state/walkers.h"

/* This is a macro, which BTF does not have. */
#define FPROBE_BUCKETS 64

static bool is_multi_link(const struct walk *walk, u64 handler)
{
	return is_symbol(walk, handler, "kprobe_multi_link_handler") ||
	       is_symbol(walk, handler, "kprobe_multi_link_exit_handler");
}

static void add_fprobe(struct walk *walk, found_hooks *hooks, u64 fprobe,
		       const node_list *targets, bool on_all)
{
	u64 at_entry = walk_field(walk, fprobe, "fprobe.entry_handler"), outer;
	struct hook_record record = {
		.handler =
			at_entry ?:
				walk_field(walk, fprobe, "fprobe.exit_handler"),
		.kind = HOOK_FPROBE,
		.flags = HOOK_AT_ENTRY | (on_all ? HOOK_ON_ALL : 0),
	};

	if (is_symbol(walk, record.handler, "fentry_dispatcher") ||
	    is_symbol(walk, record.handler, "trace_fprobe_entry_handler") ||
	    is_symbol(walk, record.handler, "fexit_dispatcher")) {
		outer = container_at(walk, fprobe, "trace_fprobe.fp");
		add_probe_users(walk, hooks, record, targets,
				member_address(walk, outer, "trace_fprobe.tp"));
		return;
	}
	if (is_multi_link(walk, record.handler)) {
		outer = container_at(walk, fprobe, "bpf_kprobe_multi_link.fp");
		record.kind = at_entry ? HOOK_KPROBE_MULTI :
					 HOOK_KRETPROBE_MULTI;
		set_program(walk, &record,
			    walk_field(walk, outer,
				       "bpf_kprobe_multi_link.link.prog"));
	}
	add_hook(walk, hooks, record, targets);
}

/* Up to Linux 6.13, each fprobe is a user of ftrace. */
static void find_among_tracers(struct walk *walk, found_hooks *hooks)
{
	node_list all = registered_tracers(walk);

	vec_for_each(ops, &all) {
		node_list targets;
		bool on_all;

		if (!is_fprobe_callback(walk, tracer_callback(walk, *ops)))
			continue;
		targets = tracer_sites(walk, *ops, &on_all);
		add_fprobe(walk, hooks, container_at(walk, *ops, "fprobe.ops"),
			   &targets, on_all);
		vec_free(&targets);
	}
	vec_free(&all);
}

/* The nodes follow their head. One whose module has left points at no fprobe. */
static node_list sites_in_table(struct walk *walk, u64 head)
{
	const struct types *types = walk->facts->types;
	struct member address = walk_member(walk, "fprobe_hlist_node.addr"),
		      owner = walk_member(walk, "fprobe_hlist_node.fp");
	u64 node = head + type_size(types, "fprobe_hlist");
	node_list sites = {};

	for (u64 left = walk_field(walk, head, "fprobe_hlist.size");
	     left-- && walk_spend(walk, 1);
	     node += type_size(types, "fprobe_hlist_node"))
		if (walk_number(walk, node, owner))
			vec_push(&sites, walk_number(walk, node, address));
	return sites;
}

static void find_in_table(struct walk *walk, found_hooks *hooks, u64 table)
{
	node_list all =
		walk_buckets(walk, table, FPROBE_BUCKETS, "fprobe_hlist.hlist");

	vec_for_each(head, &all) {
		u64 fprobe = walk_field(walk, *head, "fprobe_hlist.fp");
		node_list targets = sites_in_table(walk, *head);

		if (fprobe)
			add_fprobe(walk, hooks, fprobe, &targets, false);
		vec_free(&targets);
	}
	vec_free(&all);
}

void find_fprobes(struct walk *walk, found_hooks *hooks)
{
	u64 table = walk_head(walk, "fprobe_table", "fprobe_mutex");

	if (table)
		find_in_table(walk, hooks, table);
	else
		find_among_tracers(walk, hooks);
}
