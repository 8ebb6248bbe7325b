/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The tables in which a kernel or a module lists its patch sites. The layout of an
 * entry comes from the kernel's BTF. Without that, it is the first of the layouts
 * that kernels have had that fits the table.
 */
#ifndef REPLAY_SITE_TABLE_H
#define REPLAY_SITE_TABLE_H

#include "replay/check.h"

#define MAX_FIELDS 5

struct field {
	const char *name; /* NULL behind the last */
	u32 size;
	u32 offset;
};

/* A mechanism asks for a field by its number here, in all of its layouts. */
struct entry_layout {
	u32 size; /* 0 ends a list of layouts */
	struct field fields[MAX_FIELDS];
};

struct site_table {
	struct table entries;
	size_t count;
	struct entry_layout layout;
};

struct table_kind {
	struct table_name name;
	/* A function that shows that the kernel has this table, or NULL. */
	const char *comes_with;
	/* The entries' type. Without one, an entry is a site's 32-bit distance from it. */
	const char *structure;
	/* With the offsets to use if there is no BTF; the newest first. */
	const struct entry_layout *layouts;
	/* Whether the entries make sense in the table's layout. May be NULL. */
	bool (*is_plausible)(const struct object *object,
			     const struct site_table *table);
};

/*
 * Fails if the layout is unknown, or if the kernel lacks a table that it must have.
 * Any other absent table is an empty one.
 */
int open_table(const struct object *object, const struct types *types,
	       const struct table_kind *kind, struct site_table *table);
/*
 * The same, for a mechanism with several layouts. A module's table can be too short
 * to tell them apart, so the first call sets *@layout and later ones follow it.
 */
int open_table_in(struct entry_layout *layout, const struct object *object,
		  const struct types *types, const struct table_kind *kind,
		  struct site_table *table);
/* The same, for a table that the caller has found: @bytes has entries of one byte. */
int read_table(const struct object *object, const struct types *types,
	       const struct table_kind *kind, struct table bytes,
	       struct site_table *table);

static inline u64 field_address(const struct site_table *table, size_t index,
				int field)
{
	return table_address(&table->entries, index) +
	       table->layout.fields[field].offset;
}

static inline u64 field_value(const struct site_table *table, size_t index,
			      int field)
{
	const struct field *own = &table->layout.fields[field];
	const u8 *bytes = table_entry(&table->entries, index) + own->offset;

	/* A copy of a fixed size needs no call. */
	return own->size == sizeof(u32) ? get32(bytes) :
	       own->size == 1		? *bytes :
					  get_number(bytes, own->size);
}

/* Where a field points that holds a distance from itself. */
static inline u64 field_target(const struct site_table *table, size_t index,
			       int field)
{
	u64 distance = field_value(table, index, field);

	if (table->layout.fields[field].size == sizeof(s32))
		distance = (s32)distance;
	return field_address(table, index, field) + distance;
}

/* For a table whose first field is the distance to the site. */
static inline u64 site_at(const struct site_table *table, size_t index)
{
	return field_target(table, index, 0);
}

/* Moves *@index on to the next site that @object does not skip. Start with -1. */
static inline bool next_site(const struct object *object,
			     const struct site_table *table, size_t *index,
			     u64 *site)
{
	do {
		if (++*index >= table->count)
			return false;
		*site = site_at(table, *index);
	} while (object_skips(object, *site));
	if (*index + SITES_AHEAD < table->count)
		object_prefetch(object, site_at(table, *index + SITES_AHEAD));
	return true;
}

/* Declares @index and @site. Only for what object_skips() is for. */
#define for_each_local_site(index, site, object, table) \
	for (u64 index = -1, site; next_site(object, table, &index, &site);)

#endif
