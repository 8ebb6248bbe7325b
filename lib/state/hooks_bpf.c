// SPDX-License-Identifier: GPL-2.0-only
/*
 * Every BPF program, from the kernel's own table of them, so that none is missed for
 * being attached where we do not look. Also the links and maps that lead to programs.
 */
#include <linux/bpf.h>
#include <stdio.h>

#include "state/hook_records.h"
#include "util/util.h"

#define LONGEST_NAME 64

/* The places of these are found from the other end. */
static const char *const known_links[] = {
	"cgroup",     "kprobe_multi",	"netfilter",	"netns",
	"perf_event", "raw_tracepoint", "struct_ops",	"tcx",
	"tracing",    "tracing_multi",	"uprobe_multi", "xdp",
};

struct program_link {
	u64 program;
	u64 id;
};

typedef VEC(struct program_link) link_list;

static node_list all_of(struct walk *walk, const char *table)
{
	return walk_idr(walk, walk_head(walk, table, "bpf_prog_fops"));
}

/* A struct bpf_struct_ops, which Linux 6.9 moved behind a descriptor. */
static u64 struct_ops_type(struct walk *walk, u64 map)
{
	if (kernel_has_member(walk, "bpf_struct_ops_map.st_ops"))
		return walk_field(walk, map, "bpf_struct_ops_map.st_ops");
	return walk_field(
		walk, walk_field(walk, map, "bpf_struct_ops_map.st_ops_desc"),
		"bpf_struct_ops_desc.st_ops");
}

/* Older kernels have a slot for each member of the structure, and newer ones for each function. */
static node_list struct_ops_programs(struct walk *walk, u64 map)
{
	bool has_links = kernel_has_member(walk, "bpf_struct_ops_map.links");
	const char *counter =
		kernel_has_member(walk, "bpf_struct_ops_map.funcs_cnt") ?
			"bpf_struct_ops_map.funcs_cnt" :
			"bpf_struct_ops_map.links_cnt";
	u64 slots = walk_field(walk, map,
			       has_links ? "bpf_struct_ops_map.links" :
					   "bpf_struct_ops_map.progs");
	u64 count = kernel_has_member(walk, counter) ?
			    walk_field(walk, map, counter) :
			    (u16)walk_field(
				    walk,
				    walk_field(walk, struct_ops_type(walk, map),
					       "bpf_struct_ops.type"),
				    "btf_type.info");
	node_list programs = walk_pointers(walk, slots, slots ? count : 0);

	vec_for_each(slot, &programs)
		if (*slot && has_links)
			*slot = walk_field(walk, *slot, "bpf_link.prog");
	return programs;
}

static void add_map_programs(struct walk *walk, found_hooks *hooks,
			     enum hook_kind kind, const char *prefix, u64 map,
			     node_list programs)
{
	char name[BPF_OBJ_NAME_LEN];

	walk_string(walk, member_address(walk, map, "bpf_map.name"), name,
		    sizeof(name));
	vec_for_each(program, &programs)
		add_program_at(walk, hooks, kind, *program, "%s:%s", prefix,
			       name);
	vec_free(&programs);
}

static void add_map(struct walk *walk, found_hooks *hooks, u64 map)
{
	u64 type = walk_field(walk, map, "bpf_map.map_type");
	char name[LONGEST_NAME];

	if (type == BPF_MAP_TYPE_STRUCT_OPS) {
		walk_string(walk,
			    walk_field(walk, struct_ops_type(walk, map),
				       "bpf_struct_ops.name"),
			    name, sizeof(name));
		add_map_programs(walk, hooks, HOOK_STRUCT_OPS, name, map,
				 struct_ops_programs(walk, map));
	} else if (type == BPF_MAP_TYPE_PROG_ARRAY) {
		/* BTF gives no size for the slots, which follow this member. */
		u64 slots = member_address(walk, map, "bpf_array.aux") +
			    sizeof(u64);

		add_map_programs(
			walk, hooks, HOOK_TAIL_CALL, "map", map,
			walk_pointers(walk, slots,
				      walk_field(walk, map,
						 "bpf_map.max_entries")));
	}
}

static bool is_known_link(const char *type)
{
	for (size_t i = 0; i < ARRAY_SIZE(known_links); i++)
		if (!strcmp(type, known_links[i]))
			return true;
	return false;
}

static void add_iterator(struct walk *walk, found_hooks *hooks, u64 link,
			 u64 program)
{
	u64 info = walk_field(walk,
			      walk_field(walk, link, "bpf_iter_link.tinfo"),
			      "bpf_iter_target_info.reg_info");
	char name[LONGEST_NAME];

	walk_string(walk, walk_field(walk, info, "bpf_iter_reg.target"), name,
		    sizeof(name));
	add_program_at(walk, hooks, HOOK_ITERATOR, program, "%s", name);
}

/* A struct_ops link has a map in place of a program. */
static node_list programs_of_link(struct walk *walk, u64 link, const char *type)
{
	node_list programs = {};
	u64 map = 0;

	if (!strcmp(type, "struct_ops") &&
	    kernel_has_member(walk, "bpf_struct_ops_link.map"))
		map = walk_field(walk, link, "bpf_struct_ops_link.map");
	if (map)
		return struct_ops_programs(walk, map);
	vec_push(&programs, walk_field(walk, link, "bpf_link.prog"));
	return programs;
}

/* A link has its place in the table before it has its ID, and is no link until then. */
static void add_link(struct walk *walk, found_hooks *hooks, u64 link,
		     link_list *links)
{
	u64 id = walk_field(walk, link, "bpf_link.id");
	char *type = enum_word(walk, "BPF_LINK_TYPE_UNSPEC", "LINK_TYPE_",
			       walk_field(walk, link, "bpf_link.type"));
	node_list programs = id ? programs_of_link(walk, link, type) :
				  (node_list){};

	vec_for_each(program, &programs) {
		vec_push(links, (struct program_link){ *program, id });
		if (!strcmp(type, "iter"))
			add_iterator(walk, hooks, link, *program);
		else if (!is_known_link(type))
			add_program_at(walk, hooks, HOOK_LINK, *program, "%s",
				       type);
	}
	vec_free(&programs);
	free(type);
}

static void add_program(struct walk *walk, found_hooks *hooks, u64 program,
			const link_list *links)
{
	struct hook_record record = { .kind = HOOK_PROGRAM };
	char *type = enum_word(walk, "BPF_PROG_TYPE_UNSPEC", "PROG_TYPE_",
			       walk_field(walk, program, "bpf_prog.type"));
	u64 tag = walk_field(walk, program, "bpf_prog.tag");
	node_list ids = {};

	set_program(walk, &record, program);
	snprintf(record.target_name, sizeof(record.target_name), "%s", type);
	put_hex(record.text, __builtin_bswap64(tag), 2 * BPF_TAG_SIZE);
	for (size_t at = vec_count_below(links, program);
	     at < links->count && links->items[at].program == program; at++)
		vec_push(&ids, links->items[at].id);
	vec_sort(&ids, compare_keys);
	if (record.program)
		add_hook(walk, hooks, record, &ids);
	vec_free(&ids);
	free(type);
}

void find_bpf_objects(struct walk *walk, found_hooks *hooks)
{
	node_list programs = all_of(walk, "prog_idr"),
		  links = all_of(walk, "link_idr"),
		  maps = all_of(walk, "map_idr");
	size_t first = hooks->count;
	link_list by_program = {};

	vec_for_each(map, &maps)
		add_map(walk, hooks, *map);
	vec_for_each(link, &links)
		add_link(walk, hooks, *link, &by_program);
	drop_twins(hooks, first);
	vec_sort(&by_program, compare_keys);
	vec_for_each(program, &programs)
		add_program(walk, hooks, *program, &by_program);
	vec_free(&by_program);
	vec_free(&maps);
	vec_free(&links);
	vec_free(&programs);
}
