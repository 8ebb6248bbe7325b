/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds a kernel's files on disk, and decides whether to trust them. */
#ifndef IMAGE_SEARCH_H
#define IMAGE_SEARCH_H

#include <sys/stat.h>

#include "image/blob.h"
#include "image/elf_file.h"
#include "image/kernel_file.h"
#include "image/module_file.h"
#include "util/memory.h"
#include "util/util.h"

/* listing.c: Lists the checked machine's files, and tells "not there" from "cannot look". */

typedef VEC(char *) path_list;

bool path_list_has(const path_list *paths, const char *path);
void path_list_free(path_list *paths);

/*
 * These two add names like those from root_path(). If they cannot look somewhere,
 * they add the rest and fail with errno set.
 */

/* @pattern may have braces. An absolute one is on the checked machine. */
int root_glob(const char *pattern, path_list *paths);
/* All but folders, at any depth. It enters no link: "build" is a source tree. */
int root_walk(const char *folder, path_list *paths);

/* Whether @error says that nothing is there, and not that we could not look. */
bool is_absence(int error);
/* "; use sudo" if that would help with @error, or "". */
const char *sudo_hint(int error);

/* Of several failures, the one to report: any other before a common refusal. */
struct worst_error {
	int number;
	char *message;
};

/* Considers errno and last_error(). */
void worst_error_note(struct worst_error *worst);
/* Returns 0 if nothing was noted, or -1 with errno and the error set. */
int worst_error_end(struct worst_error *worst);

/*
 * root.c
 *
 * The checked machine's files: this machine's, or with --root those in a folder.
 * root_path() gives the name of such a file, as a user would type it here. Open
 * it with the functions below or blob_load(), which keep links inside the folder.
 */

/* For the whole program, like chroot(). */
int root_set(const char *folder);
bool root_is_set(void);

/* From an absolute path on the checked machine, a name to free(). */
NEVER_NULL PRINTF_LIKE(1) char *root_path(const char *format, ...);
/* The reverse, within @path. NULL if it is not a file of that machine. */
const char *root_relative(const char *path);

/* Like open() and stat(), which they are for a name outside the folder. */
int root_open(const char *path, int flags);
int root_stat(const char *path, struct stat *status);
/* For reading what a search turned up. A pipe or a device counts as missing. */
int root_open_file(const char *path);

/* A name for a library that opens files by itself. */
struct root_alias {
	char *path; /* NULL, with errno set, if the file cannot be reached */
	int fd;
};

struct root_alias root_alias_open(const char *path);
void root_alias_close(struct root_alias *alias);

/*
 * trust.c
 *
 * Whoever can write a file decides what the kernel is compared with, since anyone can
 * copy a build ID. So what a search finds must be out of other users' reach.
 */

/*
 * Fails unless only root, the caller or the user behind sudo can change the open file
 * @fd and each folder above it. What --root names is trusted as named. Errors name @path.
 */
int trust_file(const char *path, int fd);
/* The same, for a file that a library will open by its name. */
int trust_path(const char *path);

/*
 * file_cache.c
 *
 * Copies of the kernel's and the modules' files, named by build ID. They let a
 * check go on after an upgrade has removed the running kernel's package.
 */

/* The timer keeps its copies here, so every run looks here. */
#define FILE_CACHE_DEFAULT "/var/cache/vmlinux-verify"
#define FILE_CACHE_LIMIT_MIB 256

enum cached_kind {
	CACHED_VMLINUZ, /* an image with x86's KASLR list */
	CACHED_KERNEL, /* any other image */
	CACHED_MODULE,
	NR_CACHED_KINDS
};

/* For the whole program: looks in @folder, and keeps copies there. */
int file_cache_set(const char *folder);

/* Where the copy would be, to free(); NULL if there is no cache to trust. */
char *file_cache_path(const struct build_id *id, enum cached_kind kind);
/*
 * After file_cache_set(), keeps a copy of @path. It is read from @fd, in case an
 * upgrade has replaced it since it was matched. A failure is only a warning.
 */
void file_cache_keep(const struct build_id *id, enum cached_kind kind,
		     const char *path, int fd);

/* kernel_places.c: Where distributions, boot loaders and builds keep a kernel. */

struct kernel_query {
	const char *release;
	const struct build_id *build_id;
};

/*
 * Each of these adds the files that exist. If it cannot look somewhere, it adds
 * the rest and fails with errno set.
 */
typedef int place_lister(const struct kernel_query *query, path_list *paths);

/* Images to boot, whose path says that they are of this release. */
place_lister list_boot_paths;
/* The same for vmlinux, which may have DWARF. */
place_lister list_vmlinux_paths;
place_lister list_system_map_paths;
/* Whatever else could be a kernel, of any release. */
place_lister list_other_paths;
place_lister list_cached_paths;

/* kernel_search.c: Finds a kernel's files by build ID. */

#define KERNEL_HAS_NO_FILE 1

/*
 * Opens @path, or without one the first image that is found. Returns 0,
 * KERNEL_HAS_NO_FILE if the search met no image or only other builds, or -1. The
 * last two leave an error.
 */
int kernel_find(const struct kernel_query *query, const char *path,
		struct kernel_file *file);
/* Only a vmlinuz: the one file sure to say what KASLR changes. */
bool kernel_find_compressed(const struct kernel_query *query,
			    struct kernel_file *file);

/* module_folders.c: The folders that hold modules, and what can be told of their files by name. */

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

/* module_preload.c: Reads and unpacks modules' likely files on other CPUs, before the search asks for them. */

struct preloads {
	VEC(struct preload *) all;
	size_t taken; /* the search asks in the same order */
};

/* Takes over @path. */
void preload_start(struct preloads *preloads, char *path);
/* False if @path was not asked for, or if anything was wrong with it. */
bool preload_take(struct preloads *preloads, const char *path,
		  struct blob *contents);
void preloads_free(struct preloads *preloads);

/* module_search.c: Finds the file of a loaded module by its build ID, whatever the file is called. */

struct module_finder;

/*
 * Looks in each of @folders, a list ended by NULL, or if that is empty in the
 * checked machine's /lib/modules/@release; then among the files of the current
 * folder, and in the cache.
 */
struct module_finder *module_finder_new(const char *const *folders,
					const char *release);
void module_finder_free(struct module_finder *finder);
/* Lets other CPUs unpack its likely file. Call in the order of module_find(). */
void module_finder_expect(struct module_finder *finder, const char *name);

#define MODULE_HAS_NO_FILE 1

/*
 * Returns 0, MODULE_HAS_NO_FILE, or -1 if what may be its file is damaged or cannot
 * be read. The last two leave an error.
 */
int module_find(struct module_finder *finder, const char *name,
		const struct build_id *id, struct module_file *file);

/* debuginfod.c: Downloads from the servers in DEBUGINFOD_URLS, through libdebuginfod. */

/*
 * Both return the path of a downloaded copy, to free(), or NULL. They show
 * progress on standard error. Servers that fall silent are not asked again.
 */
char *fetch_debug_file(const struct build_id *id);
char *fetch_source(const struct build_id *id, const char *name);

/* debug_search.c: Finds debug files: installed, in a build tree, or on a debuginfod server. */

struct debug_query {
	const char *release; /* NULL for a program */
	const struct build_id *build_id;
	const char *path; /* of the file itself, or NULL */
	bool is_kernel;
	bool path_is_stripped; /* so it need not be unpacked again */
	/* If not NULL, a server may be asked, and this says whether the file is its. */
	bool *downloaded;
};

/* @path can be opened as it is, but only during the call. */
typedef bool debug_file_check(const char *path, void *data);

/* Offers existing files to @accept, which checks them, until it takes one. */
bool find_debug_file(const struct debug_query *query, debug_file_check *accept,
		     void *data);

#endif
