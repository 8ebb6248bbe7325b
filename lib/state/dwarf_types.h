/* SPDX-License-Identifier: GPL-2.0-only */
/* The types that the kernel's lists need, for a kernel that has DWARF but no BTF. */
#ifndef STATE_DWARF_TYPES_H
#define STATE_DWARF_TYPES_H

#include "image/elf_file.h"
#include "state/types.h"

/* Looks for that kernel's debug file. NULL if there is none. */
struct types *find_dwarf_types(const char *release, const struct build_id *id,
			       const char *vmlinux);

#endif
