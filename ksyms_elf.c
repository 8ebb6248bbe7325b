// SPDX-License-Identifier: GPL-2.0-only
#include "ksyms_elf.h"

/* What to seek by; the first two index elf_symbol_group.count. */
enum measure {
	LOCALS,
	GLOBALS,
	STRING_BYTES
};

struct cursor {
	struct ksym symbol;
	struct elf_symbol_group before;
};

static u8 binding_of(char type)
{
	if (type == 'W' || type == 'V')
		return STB_WEAK;
	return type >= 'A' && type <= 'Z' ? STB_GLOBAL : STB_LOCAL;
}

static u32 progress(const struct elf_symbol_group *group, enum measure measure)
{
	return measure == STRING_BYTES ? group->strings_size :
					 group->count[measure];
}

/* Moves past one symbol, and counts it if it is shown. */
static void step(const struct ksyms_elf *index, struct cursor *at)
{
	const struct ksyms *table = index->table;

	if (elf_find_region(index->regions, index->nr_regions,
			    ksyms_address(table, at->symbol.index))) {
		u8 binding = binding_of(ksyms_type(table, &at->symbol));

		at->before.count[binding != STB_LOCAL]++;
		at->before.strings_size +=
			ksyms_name_length(table, &at->symbol) + 1;
	}
	ksyms_next(table, &at->symbol);
}

void ksyms_elf_init(struct ksyms_elf *index)
{
	struct cursor at = {};

	index->stride = index->table->count / KSYMS_ELF_MARKS + 1;
	index->nr_marks = 0;
	while (at.symbol.index < index->table->count) {
		if (at.symbol.index % index->stride == 0)
			index->marks[index->nr_marks++] =
				(struct ksyms_mark){ at.symbol.record,
						     at.before };
		step(index, &at);
	}
	index->group = at.before;
}

/* The last mark that is not beyond @target. */
static struct cursor seek(const struct ksyms_elf *index, enum measure measure,
			  u32 target)
{
	u32 low = 0, high = index->nr_marks;

	while (high - low > 1) {
		u32 middle = (low + high) / 2;

		if (progress(&index->marks[middle].before, measure) <= target)
			low = middle;
		else
			high = middle;
	}
	return (struct cursor){ { low * index->stride,
				  index->marks[low].record },
				index->marks[low].before };
}

/* Finds the next symbol that takes the count beyond @target; *@at passes it. */
static bool next_beyond(const struct ksyms_elf *index, enum measure measure,
			u32 target, struct cursor *at, struct cursor *found)
{
	while (at->symbol.index < index->table->count) {
		*found = *at;
		step(index, at);
		if (progress(&at->before, measure) > target)
			return true;
	}
	return false;
}

void ksyms_elf_symbols(const struct ksyms_elf *index, bool global, u32 first,
		       struct elf_symbol_sink *sink)
{
	enum measure measure = global ? GLOBALS : LOCALS;
	struct cursor at = seek(index, measure, first), found;
	const struct ksyms *table = index->table;

	while (next_beyond(index, measure, first++, &at, &found))
		if (!elf_put_symbol(
			    sink, found.before.strings_size,
			    ksyms_address(table, found.symbol.index),
			    ksyms_size(table, found.symbol.index),
			    binding_of(ksyms_type(table, &found.symbol))))
			return;
}

void ksyms_elf_strings(const struct ksyms_elf *index,
		       const struct elf_window *window)
{
	struct cursor at = seek(index, STRING_BYTES, window->start), found;
	char text[KSYMS_TEXT_SIZE];
	u32 next = window->start;

	while (next < window->start + window->size &&
	       next_beyond(index, STRING_BYTES, next, &at, &found)) {
		next = at.before.strings_size;
		elf_put(window, found.before.strings_size,
			ksyms_name(index->table, &found.symbol, text),
			next - found.before.strings_size);
	}
}
