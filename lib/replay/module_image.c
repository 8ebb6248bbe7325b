// SPDX-License-Identifier: GPL-2.0-only
#include "replay/module_image.h"

struct module_section *module_section_named(const struct module_image *image,
					    const char *name)
{
	vec_for_each(section, &image->sections)
		if (!strcmp(section->elf.name, name))
			return section;
	return NULL;
}

const struct module_section *section_of(const struct module_image *image,
					const Elf64_Sym *symbol)
{
	if (symbol->st_shndx >= min_u64(image->sections.count, SHN_LORESERVE))
		return NULL;
	return image->sections.items[symbol->st_shndx].group == GROUP_NONE ?
		       NULL :
		       &image->sections.items[symbol->st_shndx];
}

struct module_section *relocated_section(const struct module_image *image,
					 const struct module_section *rela)
{
	if (rela->elf.header.sh_type != SHT_RELA ||
	    rela->elf.header.sh_info >= image->sections.count)
		return NULL;
	return &image->sections.items[rela->elf.header.sh_info];
}

void module_image_free(struct module_image *image)
{
	module_file_close(&image->file);
	vec_free(&image->sections);
}
