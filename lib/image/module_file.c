// SPDX-License-Identifier: GPL-2.0-only
#include "image/blob.h"
#include "image/module_file.h"
#include "util/memory.h"
#include "util/util.h"

int module_file_parse(struct module_file *file, struct build_id *id)
{
	*id = (struct build_id){};
	if (!file->blob.size)
		return fail("it is empty");
	if (unpack_in_place(&file->blob))
		return -1;
	file->elf = elf_from_blob(&file->blob);
	if (!file->elf)
		return blob_has_at(&file->blob, 0, ELFMAG) &&
				       file->blob.size < sizeof(Elf64_Ehdr) ?
			       fail("it is cut short") :
			       -1;
	if (!elf_headers_end(file->elf, file->blob.size)) {
		*id = build_id_by_scan(&file->blob, false);
		return fail("it is cut short");
	}
	*id = build_id_of(file->elf);
	if (id->size)
		return 0;
	*id = build_id_by_scan(&file->blob, false);
	return id->size ? fail("its section headers are damaged") : 0;
}

int module_file_check(const struct module_file *file)
{
	if (elf_is_debug_only(file->elf))
		return fail("it is only debug info, which holds no code");
	for (struct elf_section section = {};
	     elf_next_section(file->elf, &section);)
		if (section.header.sh_type != SHT_NOBITS &&
		    !fits(section.header.sh_offset, section.header.sh_size,
			  file->blob.size))
			return fail("it is cut short");
	return elf_symtab(file->elf, SHT_SYMTAB).count ?
		       0 :
		       fail("its symbols are stripped or damaged");
}

void module_file_close(struct module_file *file)
{
	elf_end(file->elf);
	blob_free(&file->blob);
	free(file->path);
	*file = (struct module_file){};
}
