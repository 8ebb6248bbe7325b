// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>

#include "state/code_search.h"
#include "state/stubs.h"

/* These are macros, which BTF does not have. They have never changed. */
#define KPROBE_BUCKETS 64
#define KPROBE_GONE 1
#define BPF_TRAMPOLINE_BUCKETS 1024

typedef VEC(struct code_stub) stub_list;

/* The rest of a slot is whatever the page held before, and must not reach a snapshot. */
static void trim_slot(struct walk *walk, struct code_stub *slot)
{
	const struct code_arch *arch =
		code_arch_for(walk->facts->live->machine);

	if (!arch || !arch->slot_in_use)
		return;
	slot->size = min_u64(slot->size, arch->slot_in_use(walk, slot));
	memset(slot->bytes + slot->size, 0, sizeof(slot->bytes) - slot->size);
}

static void add_stub(struct walk *walk, stub_list *stubs, struct code_stub stub)
{
	if (!stub.address)
		return;
	walk->broken |= stub.size > sizeof(stub.bytes);
	if (!walk->broken)
		walk_bytes(walk, stub.address, stub.bytes, stub.size);
	if (!walk->broken && stub.kind != STUB_TRAMPOLINE)
		trim_slot(walk, &stub);
	if (walk_spend(walk, sizeof(stub) / 8))
		vec_push(stubs, stub);
}

static void add_trampolines(struct walk *walk, stub_list *stubs)
{
	u64 head = walk_symbol(walk, "ftrace_ops_trampoline_list");
	node_list all = head ? walk_list(walk, head, "ftrace_ops.list") :
			       (node_list){};
	u64 enabled = all.count ? walk_constant(walk, "FTRACE_OPS_FL_ENABLED") :
				  0;

	vec_for_each(ops, &all) {
		bool is_on = walk_field(walk, *ops, "ftrace_ops.flags") &
			     enabled;

		add_stub(walk, stubs,
			 (struct code_stub){
				 .address = walk_field(walk, *ops,
						       "ftrace_ops.trampoline"),
				 .size = walk_field(
					 walk, *ops,
					 "ftrace_ops.trampoline_size"),
				 .kind = STUB_TRAMPOLINE,
				 .context = *ops,
				 .target =
					 is_on ? walk_field(walk, *ops,
							    "ftrace_ops.func") :
						 0 });
	}
	vec_free(&all);
}

/* A cache counts the size of its slots in opcodes. */
static u32 slot_size(struct walk *walk, const char *cache)
{
	return walk_field(walk, walk_symbol(walk, cache),
			  "kprobe_insn_cache.insn_size") *
	       walk_member(walk, "kprobe.opcode").size;
}

static u64 step_slot(struct walk *walk, u64 kprobe)
{
	static const char *const names[] = { "kprobe.ainsn.xol_insn",
					     "kprobe.ainsn.api.insn",
					     "kprobe.ainsn.insn" };
	size_t i = 0;

	while (i < ARRAY_SIZE(names) - 1 &&
	       !facts_member(walk->facts, names[i]).size)
		i++;
	return walk_field(walk, kprobe, names[i]);
}

/* Only a probe that stands for others can be optimized. */
static bool has_detour(struct walk *walk, u64 kprobe)
{
	return walk_symbol(walk, "kprobe_optinsn_slots") &&
	       walk_field(walk, kprobe, "kprobe.pre_handler") ==
		       walk_symbol(walk, "aggr_pre_handler") &&
	       walk_field(walk, kprobe, "optimized_kprobe.optinsn.size");
}

static void add_slots(struct walk *walk, u64 kprobe, stub_list *stubs)
{
	struct code_stub stub = { .address = step_slot(walk, kprobe),
				  .size = slot_size(walk, "kprobe_insn_slots"),
				  .kind = STUB_STEP,
				  .context = kprobe,
				  .target = walk_field(walk, kprobe,
						       "kprobe.addr") };

	if (walk_field(walk, kprobe, "kprobe.flags") & KPROBE_GONE)
		return;
	add_stub(walk, stubs, stub);
	if (!has_detour(walk, kprobe))
		return;
	stub.address =
		walk_field(walk, kprobe, "optimized_kprobe.optinsn.insn");
	stub.size = slot_size(walk, "kprobe_optinsn_slots");
	stub.kind = STUB_DETOUR;
	add_stub(walk, stubs, stub);
}

struct blob walk_stubs(struct walk *walk)
{
	bool was_in_trouble = !walk_spend(walk, 0);
	u64 table = walk_head(walk, "kprobe_table", "kprobe_mutex");
	node_list probes = table ? walk_buckets(walk, table, KPROBE_BUCKETS,
						"kprobe.hlist") :
				   (node_list){};
	stub_list stubs = {};

	vec_for_each(kprobe, &probes)
		add_slots(walk, *kprobe, &stubs);
	vec_free(&probes);
	add_trampolines(walk, &stubs);
	/* As a record, it leaves the rest of the check alone, and a snapshot keeps it. */
	if (walk->unknown && !was_in_trouble) {
		stubs.count = 0;
		vec_push(&stubs,
			 (struct code_stub){ .kind = STUB_NOT_UNDERSTOOD });
		snprintf((char *)stubs.items->bytes, LONGEST_STUB, "%s",
			 walk->unknown);
		*walk = (struct walk){ .facts = walk->facts };
	}
	return records_of(&stubs);
}

static node_list all_bpf_trampolines(struct walk *walk)
{
	u64 by_key = walk_symbol(walk, "trampoline_key_table");
	u64 table =
		by_key ?:
			 walk_head(walk, "trampoline_table", "trampoline_mutex");

	return table ? walk_buckets(walk, table, BPF_TRAMPOLINE_BUCKETS,
				    by_key ? "bpf_trampoline.hlist_key" :
					     "bpf_trampoline.hlist") :
		       (node_list){};
}

struct blob walk_bpf_entries(struct walk *walk)
{
	node_list all = all_bpf_trampolines(walk);
	VEC(struct bpf_entry) entries = {};

	vec_for_each(one, &all) {
		u64 image = walk_field(walk, *one, "bpf_trampoline.cur_image");

		if (image && !walk_field(walk, *one,
					 "bpf_trampoline.func.ftrace_managed"))
			vec_push(&entries,
				 (struct bpf_entry){
					 walk_field(walk, *one,
						    "bpf_trampoline.func.addr"),
					 walk_field(walk, image,
						    "bpf_tramp_image.image") });
	}
	vec_free(&all);
	return records_of(&entries);
}
