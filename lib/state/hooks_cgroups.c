// SPDX-License-Identifier: GPL-2.0-only
/* The BPF programs that are attached to cgroups. Those below inherit them. */
#include <linux/bpf.h>

#include "state/hook_records.h"

#define LONGEST_POINT 56
#define LONGEST_PATH 198
#define LSM_PREFIX "bpf_"

/* An LSM program's slot is handed out as needed, so its function says more. */
static char *name_of_point(struct walk *walk, u64 program, size_t slot)
{
	const char *sibling = type_sibling_constant(walk->facts->types,
						    "CGROUP_INET_INGRESS", 0) ?
				      "CGROUP_INET_INGRESS" :
				      "BPF_CGROUP_INET_INGRESS";
	u64 aux = walk_field(walk, program, "bpf_prog.aux");
	char name[LONGEST_POINT];

	if (walk_field(walk, program, "bpf_prog.type") != BPF_PROG_TYPE_LSM)
		return enum_word(walk, sibling, "CGROUP_", slot);
	walk_string(walk,
		    walk_field(walk, aux, "bpf_prog_aux.attach_func_name"),
		    name, sizeof(name));
	return xstrdup(name + (starts_with(name, LSM_PREFIX) ?
				       strlen(LSM_PREFIX) :
				       0));
}

/* An entry has a program, or else a link; or neither, while it is being detached. */
static void add_entry(struct walk *walk, found_hooks *hooks, u64 cgroup,
		      size_t slot, u64 entry)
{
	u64 link = walk_field(walk, entry, "bpf_prog_list.link");
	u64 program =
		link ? walk_field(walk, link, "bpf_cgroup_link.link.prog") :
		       walk_field(walk, entry, "bpf_prog_list.prog");
	char path[LONGEST_PATH], *point;

	if (!program)
		return;
	read_kernfs_path(walk, walk_field(walk, cgroup, "cgroup.kn"), path,
			 sizeof(path));
	point = name_of_point(walk, program, slot);
	add_program_at(walk, hooks, HOOK_CGROUP, program, "%s:%s", point, path);
	free(point);
}

/* Each slot has an hlist, or before Linux 6.0 a list, whose head takes two pointers. */
static void add_cgroup(struct walk *walk, found_hooks *hooks, u64 cgroup)
{
	size_t step = kernel_has_member(walk, "bpf_prog_list.node.prev") ? 2 :
									   1;
	u64 first = member_address(walk, cgroup, "cgroup.bpf.progs");
	node_list heads =
		walk_member_pointers(walk, cgroup, "cgroup.bpf.progs");

	for (size_t i = 0; i < heads.count; i += step) {
		node_list entries = walk_chain(
			walk, heads.items[i], "bpf_prog_list.node.next",
			step == 1 ? 0 : first + i * sizeof(u64));

		vec_for_each(entry, &entries)
			add_entry(walk, hooks, cgroup, i / step, *entry);
		vec_free(&entries);
	}
	vec_free(&heads);
}

void find_cgroup_programs(struct walk *walk, found_hooks *hooks)
{
	u64 root = walk_head(walk, "cgrp_dfl_root", "cgroup_bpf_enabled_key");
	node_list cgroups = {};

	if (root)
		vec_push(&cgroups,
			 member_address(walk, root, "cgroup_root.cgrp"));
	for (size_t i = 0; i < cgroups.count && walk_spend(walk, 1); i++) {
		u64 cgroup = cgroups.items[i];
		node_list children = walk_list(
			walk,
			member_address(walk, cgroup, "cgroup.self.children"),
			"cgroup.self.sibling");

		vec_for_each(child, &children)
			vec_push(&cgroups, *child);
		vec_free(&children);
		add_cgroup(walk, hooks, cgroup);
	}
	vec_free(&cgroups);
}
