// SPDX-License-Identifier: GPL-2.0-only
/*
 * Replays sort_extable(), unwind_module_init() and ftrace_process_locs(), each of
 * which sorts a table in a module's rodata by address as the module loads.
 */
#include "replay/link.h"

#define MAX_DISTANCES 3
#define MAX_ENTRY 16

struct sorted_table {
	const char *name;
	const char *twin; /* a table whose entries move along with these */
	u32 entry_size;
	/*
	 * Where an entry has 32-bit distances from itself, which change as it moves.
	 * The first is the sort key. An entry without any is an address.
	 */
	u32 nr_distances;
	u32 distances[MAX_DISTANCES];
};

static const struct sorted_table sorted_tables[] = {
	{ "__ex_table", NULL, 12, 2, { 0, 4, 8 } },
	{ ".orc_unwind_ip", ".orc_unwind", 4, 1, { 0 } },
	{ "__mcount_loc", NULL, 8, 0, {} },
	{ "__patchable_function_entries", NULL, 8, 0, {} },
};

/* An entry in a form that does not depend on where it stands. */
struct row {
	u64 addresses[MAX_DISTANCES];
	u8 entry[MAX_ENTRY]; /* with its distances zeroed */
	u64 twin;
};

/* A table and its twin, as expected or as live. */
struct columns {
	const struct sorted_table *kind;
	u64 address;
	u8 *entries;
	u8 *twins;
	size_t twin_size; /* 0 without a twin */
};

bool is_sorted_at_load(const char *section)
{
	for (size_t i = 0; i < ARRAY_SIZE(sorted_tables); i++)
		if (!strcmp(section, sorted_tables[i].name))
			return true;
	return false;
}

/* Only the exception table's entries have changed from kernel to kernel. */
static int follow_kernel(const struct check *check, struct sorted_table *kind)
{
	static const char *const distances[MAX_DISTANCES] = {
		"exception_table_entry.insn",
		"exception_table_entry.fixup",
		"exception_table_entry.handler",
	};
	const struct types *types = check->types;
	u32 size = type_size(types, "exception_table_entry");

	if (strcmp(kind->name, "__ex_table") != 0)
		return 0;
	if (!size) {
		/* This function went when the third field stopped being a distance. */
		kind->nr_distances +=
			!!kernel_symbol(check, "ex_get_fault_handler_type");
		/* And this one when entries without a third field gained one. */
		if (kernel_symbol(check, "arm64_bpf_fixup_exception"))
			kind->entry_size = 2 * sizeof(s32);
		return 0;
	}
	kind->entry_size = size;
	for (kind->nr_distances = 0; kind->nr_distances < MAX_DISTANCES;) {
		struct member member =
			type_member(types, distances[kind->nr_distances]);

		if (member.size != sizeof(s32) ||
		    !fits(member.offset, member.size, size))
			break;
		kind->distances[kind->nr_distances++] = member.offset;
	}
	return size > MAX_ENTRY || kind->nr_distances < 2 ?
		       unknown_table(kind->name) :
		       0;
}

static struct row get_row(const struct columns *table, size_t index)
{
	const struct sorted_table *kind = table->kind;
	size_t start = index * kind->entry_size;
	struct row row = {};

	memcpy(row.entry, table->entries + start, kind->entry_size);
	row.addresses[0] = get64(row.entry);
	for (u32 i = 0; i < kind->nr_distances; i++) {
		u32 at = kind->distances[i];

		row.addresses[i] = get_relative(row.entry + at,
						table->address + start + at);
		put_number(row.entry + at, 0, sizeof(s32));
	}
	row.twin = get_number(table->twins + index * table->twin_size,
			      table->twin_size);
	return row;
}

static void put_row(const struct columns *table, size_t index,
		    const struct row *row)
{
	const struct sorted_table *kind = table->kind;
	size_t start = index * kind->entry_size;

	memcpy(table->entries + start, row->entry, kind->entry_size);
	for (u32 i = 0; i < kind->nr_distances; i++) {
		size_t at = start + kind->distances[i];

		put_number(table->entries + at,
			   row->addresses[i] - (table->address + at),
			   sizeof(s32));
	}
	put_number(table->twins + index * table->twin_size, row->twin,
		   table->twin_size);
}

/* The kernel's sort is not stable: among equal keys, follow the live order. */
static void follow_live_order(struct row *rows, size_t count,
			      const struct columns *live)
{
	for (size_t i = 0; i < count; i++) {
		struct row wanted = get_row(live, i);

		for (size_t j = i;
		     j < count && rows[j].addresses[0] == rows[i].addresses[0];
		     j++)
			if (!memcmp(&rows[j], &wanted, sizeof(wanted))) {
				rows[j] = rows[i];
				rows[i] = wanted;
				break;
			}
	}
}

static void sort_rows(const struct columns *table, const struct columns *live,
		      size_t count)
{
	struct row *rows = xcalloc(count, sizeof(*rows));

	for (size_t i = 0; i < count; i++)
		rows[i] = get_row(table, i);
	qsort(rows, count, sizeof(*rows), compare_keys);
	follow_live_order(rows, count, live);
	for (size_t i = 0; i < count; i++)
		put_row(table, i, &rows[i]);
	free(rows);
}

static const struct section *twin_of(const struct object *object,
				     const struct sorted_table *kind)
{
	return object_section(object, kind->twin ?: kind->name);
}

static bool was_read(const struct object *object, const struct section *section)
{
	return object_area(object, section->start, section->size);
}

bool lies_in_unsorted_table(const struct object *object, u64 address)
{
	for (size_t i = 0; i < ARRAY_SIZE(sorted_tables); i++) {
		const struct section *section =
			object_section(object, sorted_tables[i].name);
		const struct section *twin = twin_of(object, &sorted_tables[i]);

		if (section && twin &&
		    (in_span(address, section->start, section->size) ||
		     in_span(address, twin->start, twin->size)))
			return !was_read(object, section) ||
			       !was_read(object, twin);
	}
	return false;
}

static int sort_table(struct object *object, const struct sorted_table *kind)
{
	const struct section *section = object_section(object, kind->name);
	const struct section *twin = twin_of(object, kind);
	struct columns table = { .kind = kind }, live;
	size_t count;

	if (!section || !twin || !section->size || !was_read(object, section) ||
	    !was_read(object, twin))
		return 0;
	count = section->size / kind->entry_size;
	if (section->size % kind->entry_size || twin->size % count ||
	    (kind->twin && twin->size / count > sizeof(u64)))
		return unknown_table(kind->name);

	table.address = section->start;
	table.twin_size = kind->twin ? twin->size / count : 0;
	live = table;
	table.entries = object_bytes(object, section->start, section->size);
	table.twins = object_bytes(object, twin->start, twin->size);
	live.entries = (u8 *)object_live(object, section->start, section->size);
	live.twins = (u8 *)object_live(object, twin->start, twin->size);
	object_add_site(object, section->start, section->size,
			(struct cause){ MECH_TABLE_SORT, BY_STATE,
					kind->name });
	if (kind->twin)
		object_add_site(object, twin->start, twin->size,
				(struct cause){ MECH_TABLE_SORT, BY_STATE,
						kind->twin });
	sort_rows(&table, &live, count);
	return 0;
}

int replay_table_sorts(struct check *check, struct object *object)
{
	if (object == check->kernel)
		return 0;
	for (size_t i = 0; i < ARRAY_SIZE(sorted_tables); i++) {
		struct sorted_table kind = sorted_tables[i];

		if (follow_kernel(check, &kind) || sort_table(object, &kind))
			return -1;
	}
	return 0;
}
