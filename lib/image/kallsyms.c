// SPDX-License-Identifier: GPL-2.0-only
#include "common/ksyms.h"
#include "image/kernel_file.h"

static bool search_from(const struct kallsyms_haystack *in, u64 base,
			struct ksyms *table)
{
	return ksyms_search(table, &(struct ksyms_haystack){
					   in->bytes, in->size, in->address,
					   base, "_stext", in->stext });
}

bool kallsyms_extract(const struct kallsyms_haystack *in, u64 slide,
		      struct symbols *symbols)
{
	char text[KSYMS_TEXT_SIZE];
	struct ksyms table;

	/* The base is the lowest symbol, and a table of only code lacks _text. */
	if (!search_from(in, in->text, &table) &&
	    (in->stext == in->text || !search_from(in, in->stext, &table)))
		return false;
	vec_reserve(&symbols->all, table.count);
	for (struct ksym at = {}; at.index < table.count;
	     ksyms_next(&table, &at)) {
		u64 address = ksyms_address(&table, at.index);
		const char *name = ksyms_name(&table, &at, text);

		/* Per-CPU symbols can be small offsets, which never move. */
		if (address >= in->text)
			address += slide;
		symbols_add(symbols, name, address, 0,
			    (text[0] | 0x20) == 't' || text[0] == 'W');
	}
	symbols_finish(symbols);
	return true;
}
