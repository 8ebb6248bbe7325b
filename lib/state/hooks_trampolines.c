// SPDX-License-Identifier: GPL-2.0-only
/* The BPF programs that a trampoline calls: fentry, fexit, fmod_ret and LSM. */
#include "state/hook_records.h"

/* This is a macro, which BTF does not have. */
#define TRAMPOLINE_BUCKETS 1024

static void add_program(struct walk *walk, found_hooks *hooks, u64 trampoline,
			u64 program, enum hook_kind kind)
{
	u64 name = walk_field(walk, walk_field(walk, program, "bpf_prog.aux"),
			      "bpf_prog_aux.attach_func_name");
	struct hook_record record = { .kind = kind, .flags = HOOK_AT_ENTRY };

	if (walk_field(walk, program, "bpf_prog.type") ==
	    walk_constant(walk, "BPF_PROG_TYPE_LSM"))
		record.kind = HOOK_LSM;
	if (name)
		walk_string(walk, name, record.target_name,
			    sizeof(record.target_name));
	set_program(walk, &record, program);
	add_hook_at(walk, hooks, record,
		    walk_field(walk, trampoline, "bpf_trampoline.func.addr"));
}

/*
 * A trampoline lists programs before Linux 5.19, and links since. A link that serves
 * many trampolines has a node in each.
 */
static const char *list_member(struct walk *walk)
{
	if (kernel_has_member(walk, "bpf_prog_aux.tramp_hlist"))
		return "bpf_prog_aux.tramp_hlist";
	return kernel_has_member(walk, "bpf_tramp_node.link") ?
		       "bpf_tramp_node.tramp_hlist" :
		       "bpf_tramp_link.tramp_hlist";
}

static u64 listed_program(struct walk *walk, u64 entry)
{
	u64 link;

	if (kernel_has_member(walk, "bpf_prog_aux.tramp_hlist"))
		return walk_field(walk, entry, "bpf_prog_aux.prog");
	link = kernel_has_member(walk, "bpf_tramp_node.link") ?
		       walk_field(walk, entry, "bpf_tramp_node.link") :
		       member_address(walk, entry, "bpf_tramp_link.link");
	return walk_field(walk, link, "bpf_link.prog");
}

static void add_list(struct walk *walk, found_hooks *hooks, u64 trampoline,
		     const char *list, enum hook_kind kind)
{
	u64 head =
		member_address(walk, trampoline, "bpf_trampoline.progs_hlist") +
		walk_constant(walk, list) * sizeof(u64);
	node_list all = walk_buckets(walk, head, 1, list_member(walk));

	vec_for_each(entry, &all)
		add_program(walk, hooks, trampoline,
			    listed_program(walk, *entry), kind);
	vec_free(&all);
}

static node_list all_trampolines(struct walk *walk)
{
	bool has_two_tables = walk_symbol(walk, "trampoline_key_table");
	u64 table = walk_head(walk,
			      has_two_tables ? "trampoline_key_table" :
					       "trampoline_table",
			      "trampoline_mutex");

	return table ? walk_buckets(walk, table, TRAMPOLINE_BUCKETS,
				    has_two_tables ?
					    "bpf_trampoline.hlist_key" :
					    "bpf_trampoline.hlist") :
		       (node_list){};
}

node_list trampoline_images(struct walk *walk)
{
	node_list all = all_trampolines(walk);

	vec_for_each(entry, &all) {
		u64 image =
			walk_field(walk, *entry, "bpf_trampoline.cur_image");

		*entry = image ? walk_field(walk, image,
					    "bpf_tramp_image.image") :
				 0;
	}
	vec_sort(&all, compare_keys);
	return all;
}

void find_trampolines(struct walk *walk, found_hooks *hooks)
{
	node_list all = all_trampolines(walk);

	vec_for_each(trampoline, &all) {
		u64 extension = walk_field(walk, *trampoline,
					   "bpf_trampoline.extension_prog");

		add_list(walk, hooks, *trampoline, "BPF_TRAMP_FENTRY",
			 HOOK_FENTRY);
		add_list(walk, hooks, *trampoline, "BPF_TRAMP_FEXIT",
			 HOOK_FEXIT);
		add_list(walk, hooks, *trampoline, "BPF_TRAMP_MODIFY_RETURN",
			 HOOK_FMOD_RET);
		if (extension)
			add_program(walk, hooks, *trampoline, extension,
				    HOOK_FREPLACE);
	}
	vec_free(&all);
}
