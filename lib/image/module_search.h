/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds the file of a loaded module by its build ID, whatever the file is called. */
#ifndef IMAGE_MODULE_SEARCH_H
#define IMAGE_MODULE_SEARCH_H

#include "image/module_file.h"
#include "util/memory.h"

struct module_finder;

/*
 * Looks in each of @folders, a list ended by NULL, or if that is empty in the
 * checked machine's /lib/modules/@release; then among the files of the current
 * folder, and in the cache.
 */
struct module_finder *module_finder_new(const char *const *folders,
					const char *release, bool verbose);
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

#endif
