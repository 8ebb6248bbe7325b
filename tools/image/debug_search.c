// SPDX-License-Identifier: GPL-2.0-only
#include <dlfcn.h>
#include <unistd.h>

#include "image/debug_search.h"
#include "image/kernel_search.h"

#define DEBUG_ROOT "/usr/lib/debug"

/* Loaded only when a server is named: it brings in all of curl. */
static void *debuginfod_function(const char *name, void **client)
{
	const char *servers = getenv("DEBUGINFOD_URLS");
	static void *library, *shared_client;
	void *(*begin)(void);

	if (!library && servers && *servers) {
		library = dlopen("libdebuginfod.so.1", RTLD_NOW);
		begin = library ? dlsym(library, "debuginfod_begin") : NULL;
		shared_client = begin ? begin() : NULL;
	}
	*client = shared_client;
	return shared_client ? dlsym(library, name) : NULL;
}

static char *fetch_debug_file(const struct build_id *id)
{
	void *client;
	int (*find)(void *, const u8 *, int, char **) =
		debuginfod_function("debuginfod_find_debuginfo", &client);
	char *path = NULL;
	int fd = find ? find(client, id->bytes, id->size, &path) : -1;

	return fd >= 0 && !close(fd) ? path : NULL;
}

char *fetch_source(const struct build_id *id, const char *name)
{
	void *client;
	int (*find)(void *, const u8 *, int, const char *, char **) =
		debuginfod_function("debuginfod_find_source", &client);
	char *path = NULL;
	int fd = find ? find(client, id->bytes, id->size, name, &path) : -1;

	return fd >= 0 && !close(fd) ? path : NULL;
}

/* The debug twin of a compressed module is not compressed. */
static void list_twins(const char *path, path_list *paths)
{
	static const char *const roots[] = { DEBUG_ROOT, DEBUG_ROOT "/usr" };
	const char *suffix = strstr(path, ".ko.");
	int length = suffix ? suffix + strlen(".ko") - path : (int)strlen(path);

	for (size_t i = 0; i < ARRAY_SIZE(roots); i++) {
		vec_push(paths, xasprintf("%s%.*s", roots[i], length, path));
		vec_push(paths,
			 xasprintf("%s%.*s.debug", roots[i], length, path));
	}
}

static void list_candidates(const struct debug_query *query, path_list *paths)
{
	const char *id = query->build_id->text;

	if (query->is_kernel && query->release)
		list_vmlinux_paths(&(struct kernel_query){ query->release,
							   query->build_id,
							   false },
				   paths);
	vec_push(paths,
		 xasprintf(DEBUG_ROOT "/.build-id/%.2s/%s.debug", id, id + 2));
	if (query->path)
		list_twins(query->path, paths);
	/* A vmlinuz has no DWARF, and libdwfl would unpack it to find that out. */
	if (query->path && !strstr(query->path, "vmlinuz"))
		vec_push(paths, xstrdup(query->path));
}

bool find_debug_file(const struct debug_query *query,
		     bool (*accept)(const char *path, void *data), void *data)
{
	const char *found = NULL;
	path_list paths = {};
	char *fetched;
	bool any;

	if (!query->build_id->size)
		return false;
	list_candidates(query, &paths);
	vec_for_each(path, &paths)
		if (!found && !access(*path, R_OK) && accept(*path, data))
			found = *path;
	fetched = found ? NULL : fetch_debug_file(query->build_id);
	if (fetched)
		vec_push(&paths, fetched);
	if (fetched && accept(fetched, data))
		found = fetched;
	if (query->verbose)
		complain("DWARF for %s: %s",
			 query->path ?: query->build_id->text,
			 found ?: "none found");
	any = found;
	path_list_free(&paths);
	return any;
}
