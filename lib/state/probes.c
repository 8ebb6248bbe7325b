// SPDX-License-Identifier: GPL-2.0-only
#include "state/walkers.h"

/* These are macros, which BTF does not have. They have never changed. */
#define KPROBE_BUCKETS 64
#define KPROBE_GONE 1
#define KPROBE_DISABLED 2
#define KPROBE_FTRACE 8

static bool has_handler(struct walk *walk, u64 kprobe, const char *name)
{
	u64 handler = walk_field(walk, kprobe, "kprobe.pre_handler");

	return handler && handler == walk_symbol(walk, name);
}

/* Probes at one address hang from one that stands for them all: their @owner. */
static void add_probe(struct walk *walk, u64 kprobe, u64 owner, bool disarmed,
		      kprobe_list *probes)
{
	u64 own = walk_field(walk, kprobe, "kprobe.flags"),
	    shared = walk_field(walk, owner, "kprobe.flags");
	struct probe probe = { walk_field(walk, owner, "kprobe.addr"), owner,
			       0 };

	if (!disarmed && !(own & KPROBE_DISABLED))
		probe.flags |= PROBE_ARMED;
	if (has_handler(walk, kprobe, "pre_handler_kretprobe"))
		probe.flags |= PROBE_ON_RETURN;
	if (shared & KPROBE_FTRACE)
		probe.flags |= PROBE_THROUGH_FTRACE;
	if (!(own & KPROBE_GONE))
		vec_push(probes, (struct kprobe_entry){ probe, kprobe });
}

/* An owner outlives its last probe until its jump has been taken out. */
static void add_probes_of(struct walk *walk, u64 owner, bool disarmed,
			  kprobe_list *probes)
{
	node_list members = {};

	if (has_handler(walk, owner, "aggr_pre_handler"))
		members = walk_list(
			walk, owner + walk_member(walk, "kprobe.list").offset,
			"kprobe.list");
	vec_for_each(kprobe, &members)
		add_probe(walk, *kprobe, owner, disarmed, probes);
	if (!members.count)
		add_probe(walk, owner, owner, disarmed, probes);
	vec_free(&members);
}

kprobe_list all_kprobes(struct walk *walk)
{
	u64 table = walk_head(walk, "kprobe_table", "kprobe_mutex");
	kprobe_list probes = {};
	node_list owners;
	bool disarmed;

	if (!table)
		return probes;
	disarmed = walk_number(walk, walk_symbol(walk, "kprobes_all_disarmed"),
			       (struct member){ 0, sizeof(bool) });
	owners = walk_buckets(walk, table, KPROBE_BUCKETS, "kprobe.hlist");
	vec_for_each(owner, &owners)
		add_probes_of(walk, *owner, disarmed, &probes);
	vec_free(&owners);
	return probes;
}

struct blob walk_probes(struct walk *walk)
{
	kprobe_list all = all_kprobes(walk);
	VEC(struct probe) probes = {};

	vec_for_each(entry, &all)
		vec_push(&probes, entry->probe);
	vec_free(&all);
	return records_of(&probes);
}
