// SPDX-License-Identifier: GPL-2.0-only
/* The kprobes and return probes that are armed. */
#include "state/hook_records.h"
#include "state/walkers.h"

static u64 handler_of(struct walk *walk, const struct kprobe_entry *entry)
{
	u64 kprobe = entry->kprobe, outer;

	if (!(entry->probe.flags & PROBE_ON_RETURN))
		return walk_field(walk, kprobe, "kprobe.pre_handler") ?:
			       walk_field(walk, kprobe, "kprobe.post_handler");
	outer = container_at(walk, kprobe, "kretprobe.kp");
	return walk_field(walk, outer, "kretprobe.handler") ?:
		       walk_field(walk, outer, "kretprobe.entry_handler");
}

static void add_kprobe(struct walk *walk, found_hooks *hooks,
		       const struct kprobe_entry *entry)
{
	u64 address = entry->probe.address, flags = entry->probe.flags, event;
	node_list targets = { &address, 1, 1 };
	struct hook_record record = {
		.handler = handler_of(walk, entry),
		.kind = flags & PROBE_ON_RETURN ? HOOK_KRETPROBE : HOOK_KPROBE,
		.flags = flags & PROBE_THROUGH_FTRACE ? HOOK_AT_ENTRY : 0,
	};

	if (!is_symbol(walk, record.handler, "kprobe_dispatcher") &&
	    !is_symbol(walk, record.handler, "kretprobe_dispatcher")) {
		add_hook(walk, hooks, record, &targets);
		return;
	}
	event = container_at(walk, entry->kprobe, "trace_kprobe.rp.kp");
	add_probe_users(walk, hooks, record, &targets,
			member_address(walk, event, "trace_kprobe.tp"));
}

void find_kprobes(struct walk *walk, found_hooks *hooks)
{
	kprobe_list all = all_kprobes(walk);

	vec_for_each(entry, &all)
		if (entry->probe.flags & PROBE_ARMED)
			add_kprobe(walk, hooks, entry);
	vec_free(&all);
}
