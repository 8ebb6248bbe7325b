/* SPDX-License-Identifier: GPL-2.0-only */
/* The folders that hold modules, and what can be told of their files by name. */
#ifndef IMAGE_MODULE_FOLDERS_H
#define IMAGE_MODULE_FOLDERS_H

#include "image/elf_file.h"
#include "image/root.h"
#include "util/names.h"

struct module_candidate {
	char *name; /* of the module that a file called so should hold */
	char *path;
	bool has_ko_suffix;
	/* modules.order lacks the name, so the file may hold any module. */
	bool is_stray;

	/* Left to the search, so that it reads a stray only once. */
	bool was_read;
	struct build_id id;
	char *error; /* NULL: it is sound, or no module at all */
	bool unreadable;
	bool untrusted;
};

struct module_folders {
	path_list paths; /* those that were named, then the usual one */
	size_t named;
	char *release; /* fit to be a folder's name */
	struct kmod_ctx *kmod; /* depmod's index of the first that has one */
	const char *indexed;

	/* Filled by module_folders_list(). */
	bool listed;
	VEC(struct module_candidate) files;
	struct name_index by_name;
	char *error; /* why the list may lack files, or NULL */
};

/* Takes @given, a list ended by NULL, and the usual folder. */
void module_folders_open(struct module_folders *folders,
			 const char *const *given, const char *release);
void module_folders_close(struct module_folders *folders);

/* The path that depmod's index has for @name, to free(), or NULL. */
char *module_folders_look_up(const struct module_folders *folders,
			     const char *name);
/* Whether @path lies in a folder that the caller named, and so trusts. */
bool module_folders_named(const struct module_folders *folders,
			  const char *path);
/* Lists their files, live patches, the current folder's files and our own module, once. */
void module_folders_list(struct module_folders *folders);

#endif
