// SPDX-License-Identifier: GPL-2.0-only
#include "replay/site_table.h"

static const struct entry_layout distances_only[] = {
	{ sizeof(s32), { { "site", sizeof(s32), 0 } } },
	{},
};

static size_t count_fields(const struct entry_layout *layout)
{
	size_t count = 0;

	while (count < MAX_FIELDS && layout->fields[count].name)
		count++;
	return count;
}

/*
 * Takes the offsets from BTF. Returns false unless the structure has these very
 * fields and only padding besides: a new field could mean anything.
 */
static bool follow_types(const struct types *types, const char *structure,
			 struct entry_layout *layout)
{
	u32 used = 0, alignment = 1;

	layout->size = type_size(types, structure);
	for (size_t i = 0; i < count_fields(layout); i++) {
		struct field *field = &layout->fields[i];
		char *path = xasprintf("%s.%s", structure, field->name);
		struct member member = type_member(types, path);

		free(path);
		if (member.size != field->size ||
		    !fits(member.offset, member.size, layout->size))
			return false;
		field->offset = member.offset;
		used += field->size;
		alignment = max_u64(alignment, field->size);
	}
	return layout->size == used ||
	       layout->size == align_up(used, alignment);
}

/* The last entry may lack its padding. */
static bool try_layout(const struct object *object,
		       const struct table_kind *kind, struct table bytes,
		       const struct entry_layout *layout,
		       struct site_table *table)
{
	size_t tail = bytes.count % layout->size;

	for (size_t i = 0; tail && i < count_fields(layout); i++)
		if (tail < layout->fields[i].offset + layout->fields[i].size)
			return false;
	table->count = bytes.count / layout->size + !!tail;
	table->entries = (struct table){ bytes.bytes, bytes.address,
					 table->count, layout->size };
	table->layout = *layout;
	return !kind->is_plausible || kind->is_plausible(object, table);
}

int read_table(const struct object *object, const struct types *types,
	       const struct table_kind *kind, struct table bytes,
	       struct site_table *table)
{
	bool typed = bytes.count && kind->structure &&
		     type_size(types, kind->structure);

	for (const struct entry_layout *next = kind->layouts ?: distances_only;
	     next->size; next++) {
		struct entry_layout layout = *next;

		if ((!typed || follow_types(types, kind->structure, &layout)) &&
		    try_layout(object, kind, bytes, &layout, table))
			return 0;
	}
	return unknown_table(kind->name.section);
}

static int find_bytes(const struct object *object,
		      const struct table_kind *kind, struct table *bytes)
{
	if (find_table(object, kind->name, 1, bytes))
		return -1;
	if (!bytes->count && !object->name && kind->comes_with &&
	    symbol_address(&object->symbols, kind->comes_with))
		return fail(
			"it has %s(), but this program cannot find its table %s; a newer verify-vmlinux may",
			kind->comes_with, kind->name.section);
	return 0;
}

int open_table(const struct object *object, const struct types *types,
	       const struct table_kind *kind, struct site_table *table)
{
	struct table bytes;

	if (find_bytes(object, kind, &bytes))
		return -1;
	return read_table(object, types, kind, bytes, table);
}

int open_table_in(struct entry_layout *layout, const struct object *object,
		  const struct types *types, const struct table_kind *kind,
		  struct site_table *table)
{
	struct table bytes;

	if (find_bytes(object, kind, &bytes))
		return -1;
	if (layout->size)
		return try_layout(object, kind, bytes, layout, table) ?
			       0 :
			       unknown_table(kind->name.section);
	if (read_table(object, types, kind, bytes, table))
		return -1;
	if (table->count)
		*layout = table->layout;
	return 0;
}
