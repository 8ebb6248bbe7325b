// SPDX-License-Identifier: GPL-2.0-only
#include <limits.h>

#include "state/hook_records.h"

/* The top of the tree is its own parent, or has none. */
static void read_path(struct walk *walk, u64 node, const char *parent_member,
		      const char *name_member, char *path, size_t room)
{
	size_t start = room - 1;

	path[start] = '\0';
	for (u64 parent;
	     start && (parent = walk_field(walk, node, parent_member)) &&
	     parent != node;
	     node = parent) {
		char name[NAME_MAX + 2] = "/";
		size_t size;

		walk_string(walk, walk_field(walk, node, name_member), name + 1,
			    sizeof(name) - 1);
		size = min_u64(strlen(name), start);
		start -= size;
		memcpy(path + start, name + strlen(name) - size, size);
	}
	memmove(path, path + start, room - start);
	memset(path + room - start, 0, start);
}

void read_inode_path(struct walk *walk, u64 inode, char *path, size_t room)
{
	u64 alias = walk_field(walk, inode, "inode.i_dentry");
	const char *link = kernel_has_member(walk, "dentry.d_alias") ?
				   "dentry.d_alias" :
				   "dentry.d_u.d_alias";

	*path = '\0';
	if (alias)
		read_path(walk, container_at(walk, alias, link),
			  "dentry.d_parent", "dentry.d_name.name", path, room);
}

void read_kernfs_path(struct walk *walk, u64 node, char *path, size_t room)
{
	read_path(walk, node,
		  kernel_has_member(walk, "kernfs_node.__parent") ?
			  "kernfs_node.__parent" :
			  "kernfs_node.parent",
		  "kernfs_node.name", path, room);
	if (!*path)
		memcpy(path, "/", sizeof("/"));
}
