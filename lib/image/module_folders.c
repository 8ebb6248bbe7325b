// SPDX-License-Identifier: GPL-2.0-only
#include <fnmatch.h>
#include <libkmod.h>
#include <stdio.h>
#include <unistd.h>

#include "image/search.h"
#include "util/util.h"

/* kbuild's list of the modules that it made, each under its own name. */
#define ORDER_FILE "modules.order"
/* What fills a build tree, and is not worth opening. */
#define NEVER_A_MODULE "@(.*|*.[achoS]|*.@(cmd|mod|rs|rst|yaml|dts|dtsi|dtb))"

static const char *const usual_folders[] = {
	"/lib/modules",
	"/usr/lib/modules", /* unpacked packages have no link /lib */
	"/run/booted-system/kernel-modules/lib/modules", /* NixOS */
	"/run/booted-system/kernel/lib/modules", /* Guix */
};

struct ordered_module {
	char *name;
};

typedef VEC(struct ordered_module) module_order;

/* The first that exists; if none does, the first, for messages. */
static char *usual_folder(const char *release)
{
	struct stat status;

	for (size_t i = 0; i < ARRAY_SIZE(usual_folders); i++) {
		char *path = root_path("%s/%s", usual_folders[i], release);

		if (!root_stat(path, &status) || !is_absence(errno))
			return path;
		free(path);
	}
	return root_path("%s/%s", usual_folders[0], release);
}

static struct kmod_ctx *open_index(const char *folder)
{
	const char *no_configuration[] = { NULL };
	struct root_alias alias = root_alias_open(folder);
	struct kmod_ctx *kmod =
		alias.path ? kmod_new(alias.path, no_configuration) : NULL;

	if (kmod) {
		kmod_set_log_priority(kmod, 0);
		if (kmod_load_resources(kmod)) {
			kmod_unref(kmod);
			kmod = NULL;
		}
	}
	root_alias_close(&alias);
	return kmod;
}

void module_folders_open(struct module_folders *folders,
			 const char *const *given, const char *release)
{
	char *usual;

	*folders = (struct module_folders){
		.release = xstrdup(strchr(release, '/') ? "_" : release)
	};
	usual = usual_folder(folders->release);
	for (; given && *given; given++)
		vec_push(&folders->paths, xstrdup(*given));
	folders->named = folders->paths.count;
	if (path_list_has(&folders->paths, usual))
		free(usual);
	else
		vec_push(&folders->paths, usual);
	vec_for_each(path, &folders->paths)
		if (!folders->kmod)
			folders->kmod = open_index(folders->indexed = *path);
}

bool module_folders_named(const struct module_folders *folders,
			  const char *path)
{
	for (size_t i = 0; i < folders->named; i++) {
		const char *folder = folders->paths.items[i];
		size_t length = strlen(folder);

		if (starts_with(path, folder) &&
		    (path[length] == '/' || folder[length - 1] == '/'))
			return true;
	}
	return false;
}

void module_folders_close(struct module_folders *folders)
{
	vec_for_each(file, &folders->files) {
		free(file->name);
		free(file->path);
		free(file->error);
	}
	vec_free(&folders->files);
	path_list_free(&folders->paths);
	name_index_free(&folders->by_name);
	kmod_unref(folders->kmod);
	free(folders->release);
	free(folders->error);
}

char *module_folders_look_up(const struct module_folders *folders,
			     const char *name)
{
	const char *found, *alias;
	struct kmod_module *module;
	char *path = NULL;

	if (!folders->kmod ||
	    kmod_module_new_from_name(folders->kmod, name, &module))
		return NULL;
	found = kmod_module_get_path(module);
	alias = kmod_get_dirname(folders->kmod);
	if (found && starts_with(found, alias))
		path = xasprintf("%s%s", folders->indexed,
				 found + strlen(alias));
	kmod_module_unref(module);
	return path;
}

/* "kernel/dm-mod.ko.xz" holds dm_mod. */
static char *module_name_of(const char *path)
{
	const char *file = basename(path);
	char *name = xasprintf("%.*s", (int)strcspn(file, ".\n"), file);

	for (char *dash = name; (dash = strchr(dash, '-'));)
		*dash = '_';
	return name;
}

/* Without this list the search is only slower, so errors do not matter. */
static void read_order(const char *path, module_order *order)
{
	FILE *file = fdopen(root_open_file(path), "r");
	char line[1024];

	if (!file)
		return;
	while (fgets(line, sizeof(line), file))
		vec_push(order,
			 (struct ordered_module){ module_name_of(line) });
	fclose(file);
}

static void mark_strays(struct module_folders *folders, module_order *order)
{
	struct name_index index;

	name_index_of(&index, order);
	vec_for_each(file, &folders->files)
		file->is_stray = !file->has_ko_suffix ||
				 !name_index_find(&index, file->name, NULL);
	name_index_free(&index);
}

static void add_file(struct module_folders *folders, const char *path)
{
	const char *file = basename(path);
	bool has_ko_suffix = !fnmatch("*.ko", file, 0) || strstr(file, ".ko.");

	if (fnmatch(NEVER_A_MODULE, file, FNM_EXTMATCH))
		vec_push(&folders->files,
			 (struct module_candidate){
				 .name = module_name_of(path),
				 .path = xstrdup(path),
				 .has_ko_suffix = has_ko_suffix });
}

/* `make` leaves it one folder above the programs. */
static void list_own_module(path_list *paths)
{
	char *program = realpath("/proc/self/exe", NULL);

	for (int up = 0; program && up < 2 && strrchr(program, '/'); up++) {
		*strrchr(program, '/') = '\0';
		vec_push(paths, xasprintf("%s/vmlinux_proc.ko", program));
	}
	free(program);
}

/* Most machines have none of these folders, so an error says nothing about a module. */
static void list_live_patches(const char *release, path_list *paths)
{
	char *stores[] = { root_path("/var/lib/kpatch/%s", release),
			   root_path("/usr/lib/kpatch/%s", release),
			   root_path("/var/snap/canonical-livepatch/common") };

	for (size_t i = 0; i < ARRAY_SIZE(stores); i++) {
		root_walk(stores[i], paths);
		free(stores[i]);
	}
}

static void list_paths(struct module_folders *folders, path_list *paths,
		       module_order *order)
{
	vec_for_each(folder, &folders->paths) {
		/* For a folder such as /lib/modules/RELEASE/kernel. */
		char *above = xasprintf("%s/../" ORDER_FILE, *folder);

		read_order(above, order);
		free(above);
		if (root_walk(*folder, paths) && !folders->error)
			folders->error = xstrdup(last_error());
	}
	if (root_glob("./*.ko{,.*}", paths) && !folders->error)
		folders->error = xstrdup(last_error());
	list_live_patches(folders->release, paths);
	list_own_module(paths);
}

void module_folders_list(struct module_folders *folders)
{
	module_order order = {};
	path_list paths = {};

	if (folders->listed)
		return;
	folders->listed = true;
	list_paths(folders, &paths, &order);
	vec_for_each(path, &paths)
		if (!strcmp(basename(*path), ORDER_FILE))
			read_order(*path, &order);
		else
			add_file(folders, *path);
	mark_strays(folders, &order);
	name_index_of(&folders->by_name, &folders->files);
	vec_for_each(module, &order)
		free(module->name);
	vec_free(&order);
	path_list_free(&paths);
}
