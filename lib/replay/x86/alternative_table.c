// SPDX-License-Identifier: GPL-2.0-only
#include "replay/x86/features.h"

enum {
	SITE,
	REPLACEMENT,
	CONDITION,
	SIZE,
	REPLACEMENT_SIZE
};

/* Since Linux 6.3 the condition is a feature in 16 bits, with flags above them. */
#define FLAGS_SHIFT 16
enum {
	FLAG_NOT = 1,
	FLAG_DIRECT_CALL = 2
};
/* Before that it was 16 bits in all, and the highest meant "not". */
#define OLDER_NOT 0x8000

struct alternative alternative_at(const struct site_table *table, size_t index)
{
	bool has_flags = table->layout.fields[CONDITION].size > sizeof(u16);
	u32 condition = field_value(table, index, CONDITION);
	u32 flags = condition >> FLAGS_SHIFT;

	return (struct alternative){
		.site = field_target(table, index, SITE),
		.replacement = field_target(table, index, REPLACEMENT),
		.size_field = field_address(table, index, SIZE),
		.feature = has_flags ? condition : condition & ~OLDER_NOT,
		.size = field_value(table, index, SIZE),
		.replacement_size = field_value(table, index, REPLACEMENT_SIZE),
		.inverted = has_flags ? flags & FLAG_NOT :
					condition & OLDER_NOT,
		.direct_call = flags & FLAG_DIRECT_CALL,
	};
}

static bool is_plausible(const struct object *object,
			 const struct site_table *table)
{
	for (size_t i = 0; i < table->count; i++) {
		struct alternative entry = alternative_at(table, i);
		u32 flags = field_value(table, i, CONDITION) >> FLAGS_SHIFT;

		if (entry.feature >= MAX_FEATURES ||
		    flags & ~(FLAG_NOT | FLAG_DIRECT_CALL))
			return false;
		if (entry.replacement_size &&
		    !object_bytes(object, entry.replacement,
				  entry.replacement_size))
			return false;
	}
	return true;
}

static const struct entry_layout layouts[] = {
	{ 14,
	  { { "instr_offset", 4, 0 },
	    { "repl_offset", 4, 4 },
	    { "ft_flags", 4, 8 },
	    { "instrlen", 1, 12 },
	    { "replacementlen", 1, 13 } } },
	{ 12,
	  { { "instr_offset", 4, 0 },
	    { "repl_offset", 4, 4 },
	    { "cpuid", 2, 8 },
	    { "instrlen", 1, 10 },
	    { "replacementlen", 1, 11 } } },
	{},
};

const struct table_kind x86_alternatives = {
	.name = { ".altinstructions", "__alt_instructions",
		  "__alt_instructions_end" },
	.comes_with = "apply_alternatives",
	.structure = "alt_instr",
	.layouts = layouts,
	.is_plausible = is_plausible,
};
