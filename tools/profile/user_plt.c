// SPDX-License-Identifier: GPL-2.0-only
/* The stubs of a procedure linkage table have no symbols. They lie in the order of their slots in the GOT. */
#include "profile/user.h"

#define STUB_SIZE 16
/* arm64 has two stubs' room before the first, x86 one, and x86's .plt.sec none. */
#define MOST_HEADER_STUBS 2

static char *name_of_stub(Elf *elf, const struct elf_section *relocations,
			  u64 stubs, u64 number)
{
	struct elf_symtab symtab = elf_symtab(elf, SHT_DYNSYM);
	size_t count;
	const Elf64_Rela *all =
		elf_entries(relocations->scn, sizeof(*all), &count);
	Elf64_Rela *sorted;
	u64 symbol;

	if (stubs - count > MOST_HEADER_STUBS || number < stubs - count)
		return NULL;
	sorted = xmemdup(all, count * sizeof(*all));
	qsort(sorted, count, sizeof(*all), compare_keys);
	symbol = ELF64_R_SYM(sorted[number - (stubs - count)].r_info);
	free(sorted);
	return xasprintf("%s@plt",
			 symbol && symbol < symtab.count ?
				 elf_symbol_name(&symtab,
						 &symtab.symbols[symbol]) :
				 "*ABS*");
}

char *plt_stub_at(Elf *elf, const struct elf_section *table, u64 address,
		  struct vp_range *stub)
{
	u64 number = (address - table->header.sh_addr) / STUB_SIZE;

	*stub = (struct vp_range){ table->header.sh_addr + number * STUB_SIZE,
				   STUB_SIZE };
	for (struct elf_section section = {};
	     matches_any(".plt .plt.sec", table->name) &&
	     elf_next_section(elf, &section);)
		if (!strcmp(section.name, ".rela.plt") &&
		    !(table->header.sh_size % STUB_SIZE))
			return name_of_stub(elf, &section,
					    table->header.sh_size / STUB_SIZE,
					    number);
	return NULL;
}
