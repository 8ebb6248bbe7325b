// SPDX-License-Identifier: GPL-2.0-only
#include "image/search.h"

#define DEBUG_ROOT "/usr/lib/debug"

/* The debug twin of a compressed module is not compressed. */
static void list_twins(const char *path, path_list *paths)
{
	static const char *const roots[] = { DEBUG_ROOT, DEBUG_ROOT "/usr" };
	const char *suffix = strstr(path, ".ko.");
	int length = suffix ? suffix + strlen(".ko") - path : (int)strlen(path);

	for (size_t i = 0; i < ARRAY_SIZE(roots); i++) {
		vec_push(paths, root_path("%s%.*s", roots[i], length, path));
		vec_push(paths,
			 root_path("%s%.*s.debug", roots[i], length, path));
	}
}

static void list_candidates(const struct debug_query *query, path_list *paths)
{
	const char *id = query->build_id->text;

	if (query->is_kernel && query->release)
		list_vmlinux_paths(&(struct kernel_query){ query->release,
							   query->build_id },
				   paths);
	vec_push(paths,
		 root_path(DEBUG_ROOT "/.build-id/%.2s/%s.debug", id, id + 2));
	if (query->path)
		list_twins(root_relative(query->path) ?: query->path, paths);
	/* A vmlinuz has no DWARF, and libdwfl would unpack it to find that out. */
	if (query->path && !query->path_is_stripped &&
	    !strstr(query->path, "vmlinuz"))
		vec_push(paths, xstrdup(query->path));
}

static bool offer(const char *path, debug_file_check *accept, void *data)
{
	struct root_alias alias = root_alias_open(path);
	struct stat status;
	bool taken = alias.path && !stat(alias.path, &status) &&
		     S_ISREG(status.st_mode) && accept(alias.path, data);

	root_alias_close(&alias);
	return taken;
}

bool find_debug_file(const struct debug_query *query, debug_file_check *accept,
		     void *data)
{
	const char *found = NULL;
	path_list paths = {};
	char *fetched;
	bool any;

	if (!query->build_id->size)
		return false;
	list_candidates(query, &paths);
	vec_for_each(path, &paths)
		if (!found &&
		    (!strcmp(*path, query->path ?: "") || !trust_path(*path)) &&
		    offer(*path, accept, data))
			found = *path;
	fetched = found || !query->downloaded ?
			  NULL :
			  fetch_debug_file(query->build_id);
	if (fetched)
		vec_push(&paths, fetched);
	if (fetched && accept(fetched, data)) {
		found = fetched;
		*query->downloaded = true;
	}
	tell_listener(file_tried, "DWARF for %s: %s",
		      query->path ?: query->build_id->text,
		      found ?: "none found");
	any = found;
	path_list_free(&paths);
	return any;
}
