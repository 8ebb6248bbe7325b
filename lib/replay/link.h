/* SPDX-License-Identifier: GPL-2.0-only */
/* Lays the files out at their live addresses, and links them. */
#ifndef REPLAY_LINK_H
#define REPLAY_LINK_H

#include "replay/check.h"

/* exports.c: What a module can link to. Other symbols will not do: their names repeat. */

/* Call after its relocation. */
int add_kernel_exports(struct check *check);
void add_export(struct check *check, const char *name, u64 address);
/* So far. */
bool is_exported(struct check *check, const char *name);
/* Call once all modules are laid out, unless it is known to be exported. */
bool find_export(struct check *check, const char *name, u64 *address);

/* kernel_object.c: Lays the kernel's file out at its live addresses. */

/* Sets check->kernel, with its symbols and areas, not yet relocated; and check->types. */
int load_kernel(struct check *check);
/* They are a tenth of the image, and lie behind all that is compared. Call once it is slid. */
void drop_unwind_tables(const struct object *kernel);

/* live_ranges.c: Fetches the live bytes that an object is compared with. */

/* Makes areas of what can be compared of @range, and gaps of the rest. */
void add_live_range(struct check *check, struct object *object,
		    struct vp_range range, bool code);

/*
 * livepatch_link.c
 *
 * A live patch's links into other objects: klp_apply_section_relocs(). The kernel
 * makes them only while both the patch is enabled and its target is loaded.
 */

#define SHN_LIVEPATCH 0xff20

/* For a symbol called ".klp.sym.OBJECT.NAME,POSITION". */
bool find_livepatch_symbol(struct check *check, const char *name, u64 *address);

/* Whether the links of that relocation section of @patch must hold now. */
bool links_are_in_force(struct check *check, const struct object *patch,
			const char *section);
/*
 * For a link that need not: it may be unmade, or left over from an earlier load of
 * its target. Adapts @relocation to the live bytes; false if it is not to be applied.
 */
bool follow_idle_link(struct check *check, const struct object *patch,
		      bool is_resolved, struct relocation *relocation);

/* module_tables.c: The tables in a module's rodata that the kernel sorts as it loads. */

bool is_sorted_at_load(const char *section);
/* A table cannot be sorted unless all of it, and of its twin, was read. */
bool lies_in_unsorted_table(const struct object *object, u64 address);
replay_step replay_table_sorts;

#endif
