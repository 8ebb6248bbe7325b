// SPDX-License-Identifier: GPL-2.0-only
#include <linux/ctype.h>
#include <linux/kallsyms.h>
#include <linux/platform_device.h>

#include "symbol_table.h"
#include "vmcoreinfo.h"

#define SAMPLES 64

/*
 * The linker puts kallsyms behind all other constants and before all string literals.
 * One exported example of each bounds the search to memory that is safe to read.
 */
static bool __init search_tables(struct ksyms *table)
{
	const u8 *start = PTR_ALIGN(&_ctype[0], sizeof(u64));
	const u8 *end = (const u8 *)platform_bus_type.name;
	struct ksyms_haystack constants = {
		.bytes = start,
		.size = end > start ? end - start : 0,
		.address = (unsigned long)start,
		.anchor = "sprint_symbol",
		.anchor_address = (unsigned long)sprint_symbol,
	};

	return ksyms_search(table, &constants);
}

/* VMCOREINFO has named the tables since Linux 6.0. */
static const char *__init find_tables(const struct elf_synth_note *note,
				      struct ksyms *table)
{
	const u32 *count = SYMBOL(note, kallsyms_num_syms);
	const u64 *base = SYMBOL(note, kallsyms_relative_base);

	table->names = SYMBOL(note, kallsyms_names);
	table->tokens = SYMBOL(note, kallsyms_token_table);
	table->token_index = SYMBOL(note, kallsyms_token_index);
	table->offsets = SYMBOL(note, kallsyms_offsets);
	if (!count || !table->names || !table->tokens || !table->token_index ||
	    !table->offsets)
		return search_tables(table) ?
			       NULL :
			       "no VMCOREINFO says where it is, and a search did not find it";
	table->count = *count;
	table->base = base ? *base : 0;
	table->offsets_address = (unsigned long)table->offsets;
	return ksyms_init(table, (unsigned long)SYMBOL(note, _stext));
}

/* Kernels differ in which they name, of several symbols at one address. */
static bool __init kernel_agrees(const struct ksyms *table)
{
	static char theirs[KSYM_SYMBOL_LEN] __initdata;
	u64 stext = ksyms_lookup(table, "_stext");
	u64 etext = ksyms_lookup(table, "_etext"), previous = 0;
	u32 next = 0, checked = 0;
	char text[KSYMS_TEXT_SIZE];
	struct ksym at = {};

	for (; at.index < table->count; ksyms_next(table, &at)) {
		u64 address = ksyms_address(table, at.index);

		if (at.index >= next && address != previous &&
		    address >= stext && address < etext &&
		    address != ksyms_address(table, at.index + 1)) {
			sprint_symbol_no_offset(theirs, address);
			/* With LTO, some kernels drop a suffix. */
			if (!*theirs ||
			    !strstarts(ksyms_name(table, &at, text), theirs))
				return false;
			next = at.index + table->count / SAMPLES;
			checked++;
		}
		previous = address;
	}
	return checked;
}

int __init symbol_table_find(const struct elf_synth_note *vmcoreinfo,
			     struct ksyms *table)
{
	const char *fault = find_tables(vmcoreinfo, table);

	if (!fault && !kernel_agrees(table))
		fault = "the kernel decodes it differently";
	if (!fault)
		return 0;
	pr_err("cannot read this kernel's kallsyms: %s\n", fault);
	return -ENODEV;
}
