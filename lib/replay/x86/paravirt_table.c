// SPDX-License-Identifier: GPL-2.0-only
#include "replay/x86/x86.h"

enum {
	SITE,
	SLOT,
	SIZE
};

/* Linux 6.7 has the distance to a site, where older kernels have its address. */
static bool has_distances(const struct site_table *table)
{
	return table->layout.fields[SITE].size == sizeof(s32);
}

struct paravirt_site paravirt_site_at(const struct check *check,
				      const struct object *object,
				      const struct site_table *table,
				      size_t index)
{
	return (struct paravirt_site){
		.site = has_distances(table) ?
				site_at(table, index) :
				initial_pointer(check, object,
						field_address(table, index,
							      SITE)),
		.slot = kernel_symbol(check, "pv_ops") +
			field_value(table, index, SLOT) * sizeof(u64),
		.size = field_value(table, index, SIZE),
	};
}

/* Only the kernel's table is judged: a module's can point into its freed init code. */
static bool is_plausible(const struct object *object,
			 const struct site_table *table)
{
	for (size_t i = 0; !object->name && i < table->count; i++)
		if (has_distances(table) ?
			    !object_bytes(object, site_at(table, i), 1) :
			    field_value(table, i, SITE) >> 32 != UINT32_MAX)
			return false;
	return true;
}

static const struct entry_layout layouts[] = {
	{ 6, { { "instr_offset", 4, 0 }, { "type", 1, 4 }, { "len", 1, 5 } } },
	{ 16, { { "instr", 8, 0 }, { "type", 1, 8 }, { "len", 1, 9 } } },
	{},
};

const struct table_kind x86_paravirt_sites = {
	.name = { ".parainstructions", "__parainstructions",
		  "__parainstructions_end" },
	.comes_with = "apply_paravirt",
	.structure = "paravirt_patch_site",
	.layouts = layouts,
	.is_plausible = is_plausible,
};
