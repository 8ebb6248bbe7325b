// SPDX-License-Identifier: GPL-2.0-only
#include "replay/link.h"

/* Self-relative offsets of the value, the name and the namespace. */
#define EXPORT_SIZE 12
#define NAME_FIELD 4

/* In the table it follows its name. A per-CPU variable can be at 0. */
struct export
{
	u64 address;
	bool is_known;
}
__attribute__((packed));

static struct export *export_named(struct check *check, const char *name)
{
	return table_value(&check->exports, name, strlen(name) + 1,
			   sizeof(struct export));
}

void add_export(struct check *check, const char *name, u64 address)
{
	struct export *export = export_named(check, name);

	if (!export->is_known)
		*export = (struct export){ address, true };
}

bool is_exported(struct check *check, const char *name)
{
	return export_named(check, name)->is_known;
}

static const char *string_at(const struct object *object, u64 address)
{
	vec_for_each(span, &object->spans)
		if (in_span(address, span->start, span->size)) {
			const u8 *text = span->bytes + (address - span->start);

			return memchr(text, 0,
				      span->bytes + span->size - text) ?
				       (const char *)text :
				       "";
		}
	return "";
}

static const char *name_at(const struct check *check, const struct table *table,
			   size_t index)
{
	return index < table->count ?
		       string_at(check->kernel,
				 table_target(table, index, NAME_FIELD)) :
		       "";
}

/*
 * On arm64, Linux 5.10 exports its hypervisor's memcpy() beside its own. A module gets
 * the one at which the kernel's binary search arrives.
 */
static bool is_hidden_by_twin(const struct check *check,
			      const struct table *table, size_t index)
{
	const char *name = name_at(check, table, index);
	size_t low = 0, high = table->count;

	if (strcmp(name, name_at(check, table, index - 1)) != 0 &&
	    strcmp(name, name_at(check, table, index + 1)) != 0)
		return false;
	while (low < high) {
		size_t middle = low + (high - low) / 2;
		int order = strcmp(name, name_at(check, table, middle));

		if (!order)
			return middle != index;
		if (order > 0)
			low = middle + 1;
		else
			high = middle;
	}
	return true;
}

static int add_table(struct check *check, struct table_name name)
{
	struct table table;

	if (find_table(check->kernel, name, EXPORT_SIZE, &table))
		return -1;
	for (size_t i = 0; i < table.count; i++) {
		const char *symbol = name_at(check, &table, i);
		u64 address = table_target(&table, i, 0);

		/* A per-CPU offset does not move, but the entry that points at it did. */
		if (check->unrelocated && address < check->live->kernel.text)
			address -= check->verdict->slide;
		if (!*symbol)
			return unknown_table(name.section);
		if (!is_hidden_by_twin(check, &table, i))
			add_export(check, symbol, address);
	}
	return 0;
}

int add_kernel_exports(struct check *check)
{
	static const struct table_name plain = { "__ksymtab",
						 "__start___ksymtab",
						 "__stop___ksymtab" };
	static const struct table_name gpl = { "__ksymtab_gpl",
					       "__start___ksymtab_gpl",
					       "__stop___ksymtab_gpl" };

	return add_table(check, plain) ?: add_table(check, gpl);
}

/* A module without a file has only its own word for what it exports. */
static bool find_live_export(struct check *check, const char *name,
			     u64 *address)
{
	char *entry_name = xasprintf("__ksymtab_%s", name);
	u64 entry = 0;
	s32 offset;

	need_live_symbols(check);
	vec_for_each(object, &check->verdict->objects)
		if (!entry && !(*object)->path)
			entry = symbol_address(&(*object)->symbols, entry_name);
	free(entry_name);
	if (!entry || !live_read(check->live, entry, &offset, sizeof(offset)))
		return false;
	*address = entry + offset;
	return true;
}

bool find_export(struct check *check, const char *name, u64 *address)
{
	const struct export *export = export_named(check, name);

	*address = export->address;
	return export->is_known || find_live_export(check, name, address);
}
