// SPDX-License-Identifier: GPL-2.0-only
/* The functions of the live patches in klp_patches. */
#include "state/records.h"

typedef VEC(struct livepatch) patch_list;

static node_list members_of(struct walk *walk, u64 object, const char *head,
			    const char *link)
{
	return walk_list(walk, object + walk_member(walk, head).offset, link);
}

static void add_object(struct walk *walk, u64 object, struct livepatch record,
		       patch_list *list)
{
	node_list functions = members_of(walk, object, "klp_object.func_list",
					 "klp_func.node");
	u64 name = walk_field(walk, object, "klp_object.name");

	if (name)
		walk_string(walk, name, record.object, sizeof(record.object));
	vec_for_each(function, &functions) {
		record.old_function =
			walk_field(walk, *function, "klp_func.old_func");
		record.new_function =
			walk_field(walk, *function, "klp_func.new_func");
		vec_push(list, record);
	}
	vec_free(&functions);
}

static void add_patch(struct walk *walk, u64 patch, patch_list *list)
{
	node_list objects = members_of(walk, patch, "klp_patch.obj_list",
				       "klp_object.node");
	u64 module = walk_field(walk, patch, "klp_patch.mod");
	struct livepatch record = { .object = "vmlinux" };

	walk_string(walk, module + walk_member(walk, "module.name").offset,
		    record.patch, sizeof(record.patch));
	vec_for_each(object, &objects)
		add_object(walk, *object, record, list);
	vec_free(&objects);
}

struct blob walk_livepatches(struct walk *walk)
{
	u64 head = walk_head(walk, "klp_patches", "klp_mutex");
	node_list patches = head ? walk_list(walk, head, "klp_patch.list") :
				   (node_list){};
	patch_list list = {};

	vec_for_each(patch, &patches)
		add_patch(walk, *patch, &list);
	vec_free(&patches);
	return records_of(&list);
}
