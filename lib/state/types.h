/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The layout of the kernel's structures, from its BTF. Every function takes NULL
 * for a kernel that has none, and then finds nothing.
 */
#ifndef STATE_TYPES_H
#define STATE_TYPES_H

#include "common/portable.h"
#include "image/elf_file.h"

struct types;

/* NULL if @btf is absent or damaged. Copies what it needs. */
struct types *types_new(const void *btf, size_t size);
void types_free(struct types *types);

/* A size of 0 means that there is no such member. */
struct member {
	u32 offset;
	u32 size;
};

/* @path is a structure and its members: "kprobe.addr", "module.list.next". */
struct member type_member(const struct types *types, const char *path);
/* 0 if there is no such structure. */
u32 type_size(const struct types *types, const char *structure);
/* The value of an enumerator, of any enum. */
bool type_constant(const struct types *types, const char *name, u64 *value);
/* The name that @value has in the enum of which @sibling is part, or NULL. */
const char *type_sibling_constant(const struct types *types,
				  const char *sibling, u64 value);
/* Whether the function has the parameters of the typedef, a pointer to one. */
bool function_has_type(const struct types *types, const char *function,
		       const char *pointer_type);

/* dwarf_types.c: The types that the kernel's lists need, for a kernel that has DWARF but no BTF. */

/* Looks for that kernel's debug file. NULL if there is none. */
struct types *find_dwarf_types(const char *release, const struct build_id *id,
			       const char *vmlinux);

#endif
