// SPDX-License-Identifier: GPL-2.0-only
#include "patch/x86/alternative_table.h"
#include "patch/x86/x86.h"

/* Two offsets, a feature, in the long layout flags, and two lengths. */
enum {
	REPLACEMENT_FIELD = 4,
	FEATURE_FIELD = 8,
	FLAGS_FIELD = 10,
	SHORT_ENTRY = 12,
	LONG_ENTRY = 14
};
enum {
	FLAG_NOT = 1,
	FLAG_DIRECT_CALL = 2,
	SHORT_ENTRY_NOT = 0x8000
};

static const struct table_name table_name = { ".altinstructions",
					      "__alt_instructions",
					      "__alt_instructions_end" };

struct alternative alternative_at(const struct table *table, size_t index)
{
	const u8 *entry = table_entry(table, index),
		 *sizes = entry + table->entry_size - 2;
	bool has_flags = table->entry_size == LONG_ENTRY;
	u16 feature = get16(entry + FEATURE_FIELD),
	    flags = has_flags ? get16(entry + FLAGS_FIELD) : 0;

	return (struct alternative){
		.site = table_target(table, index, 0),
		.replacement = table_target(table, index, REPLACEMENT_FIELD),
		.size_field = table_address(table, index) + (sizes - entry),
		.feature = has_flags ? feature : feature & ~SHORT_ENTRY_NOT,
		.size = sizes[0],
		.replacement_size = sizes[1],
		.inverted = has_flags ? flags & FLAG_NOT :
					feature & SHORT_ENTRY_NOT,
		.direct_call = flags & FLAG_DIRECT_CALL,
	};
}

static bool is_plausible(const struct object *object, const struct table *table)
{
	for (size_t i = 0; i < table->count; i++) {
		struct alternative entry = alternative_at(table, i);

		if (entry.feature >= MAX_FEATURES ||
		    (entry.replacement_size &&
		     !object_bytes(object, entry.replacement,
				   entry.replacement_size)) ||
		    (table->entry_size == LONG_ENTRY &&
		     get16(table_entry(table, i) + FLAGS_FIELD) >
			     (FLAG_NOT | FLAG_DIRECT_CALL)))
			return false;
	}
	return true;
}

int find_alternatives(struct check *check, const struct object *object,
		      struct table *table)
{
	size_t *known = &model_of(check)->alternative_size;

	for (size_t size = LONG_ENTRY; size >= SHORT_ENTRY;
	     size -= LONG_ENTRY - SHORT_ENTRY)
		if ((!*known || *known == size) &&
		    !find_table(object, table_name, size, table) &&
		    is_plausible(object, table)) {
			*known = size;
			return 0;
		}
	return unknown_table(table_name.section);
}
