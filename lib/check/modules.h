/* SPDX-License-Identifier: GPL-2.0-only */
/* Brings the loaded modules into a check, or says why one is left out. */
#ifndef CHECK_MODULES_H
#define CHECK_MODULES_H

#include "image/module_search.h"
#include "replay/check.h"

/* Adds an object with no file for each. */
void add_modules(struct verdict *verdict, const struct module_list *modules);
/* Finds their files, lays them out and links them. */
void load_modules(struct check *check, struct module_finder *finder,
		  bool uses_carried);

/* Forgets what was found of it. The last error says what is wrong with its file. */
void give_up_on_file(struct check *check, struct object *module,
		     const char *path);
/* Call last: what was read of a module counts only if it outlasted the reading. */
void drop_departed_modules(struct verdict *verdict,
			   const struct module_list *modules);

#endif
