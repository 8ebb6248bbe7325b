// SPDX-License-Identifier: GPL-2.0-only
#include "replay/check.h"
#include "util/util.h"

u64 initial_pointer(const struct check *check, const struct object *object,
		    u64 address)
{
	const u8 *bytes = object_bytes(object, address, sizeof(u64));
	u64 pointer = bytes ? get64(bytes) : 0;

	if (pointer && object == check->kernel && check->unrelocated)
		pointer += check->verdict->slide;
	return pointer;
}

struct control_texts *recall_texts(struct check *check, u64 control, u64 value)
{
	const u64 mixer = 0x9e3779b97f4a7c15;
	struct control_texts *texts =
		&check->recent[control * mixer >> (64 - RECALL_BITS)];

	if (texts->control != control || texts->value != value)
		*texts = (struct control_texts){ control, value, NULL, NULL };
	return texts;
}

static void add_live_symbol(void *verdict, const struct live_symbol *symbol)
{
	const struct extent *extent = extent_at(verdict, symbol->address);

	if (extent && !extent->object->path)
		symbols_add(&extent->object->symbols, symbol->name,
			    symbol->address, symbol->size, symbol->function);
}

static bool has_module_without_file(const struct verdict *verdict)
{
	vec_for_each(object, &verdict->objects)
		if ((*object)->module && !(*object)->path)
			return true;
	return false;
}

void need_live_symbols(struct check *check)
{
	if (check->has_live_symbols || !check->modules)
		return;
	check->has_live_symbols = true;
	if (!has_module_without_file(check->verdict))
		return;
	visit_module_symbols(check->modules, add_live_symbol, check->verdict);
	vec_for_each(object, &check->verdict->objects)
		if (!(*object)->path)
			symbols_finish(&(*object)->symbols);
}

static bool is_entry_point(const struct symbol *symbol)
{
	return symbol->function && !starts_with(symbol->name, "__pfx_") &&
	       !starts_with(symbol->name, "__cfi_");
}

bool failed_to_read(const struct check *check, u64 address)
{
	vec_for_each(gap, &check->verdict->gaps)
		if (gap->kind == GAP_FAILED &&
		    in_span(address, gap->range.start, gap->range.size))
			return true;
	return false;
}

bool is_function(struct check *check, u64 address)
{
	const struct extent *extent = extent_at(check->verdict, address);
	const struct area *area =
		extent ? object_area(extent->object, address, 1) : NULL;

	if (!extent || (extent->object->path &&
			!(area ? area->code : failed_to_read(check, address))))
		return false;
	if (!extent->object->path)
		need_live_symbols(check);
	/* With neither a file nor symbols, as in a stripped copy, any of its code may be. */
	if (extent->object->module && !extent->object->symbols.all.count)
		return in_span(address,
			       extent->object->module->groups[VP_TEXT].start,
			       extent->object->module->groups[VP_TEXT].size);
	for (const struct symbol *symbol = symbol_at(check->verdict, address);
	     symbol && symbol->address == address;
	     symbol = next_alias(&extent->object->symbols, symbol))
		if (is_entry_point(symbol))
			return true;
	return false;
}

const struct object *holder_of(const struct verdict *verdict,
			       const struct module_list *modules, u64 address)
{
	const struct extent *extent = extent_at(verdict, address);

	return !extent || (extent->object->module &&
			   module_has_left(modules, extent->object->module)) ?
		       NULL :
		       extent->object;
}

bool is_nameless(const struct check *check, u64 address)
{
	return !holder_of(check->verdict, check->modules, address) &&
	       check->arch->is_module_space(check, address);
}

int find_table(const struct object *object, struct table_name name,
	       size_t entry_size, struct table *table)
{
	const struct section *section = object_section(object, name.section);
	u64 start = symbol_address(&object->symbols, name.start);
	u64 size = symbol_address(&object->symbols, name.end) - start;

	if (object->name || !start) {
		start = section ? section->start : 0;
		size = section ? section->size : 0;
	}
	*table = (struct table){ object_bytes(object, start, size), start,
				 size / entry_size, entry_size };
	if (size && (!table->bytes || size % entry_size)) {
		table->count = 0;
		return unknown_table(name.section);
	}
	return 0;
}
