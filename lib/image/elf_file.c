// SPDX-License-Identifier: GPL-2.0-only
#include <elfutils/libdwelf.h>
#include <stdio.h>

#include "image/elf_file.h"
#include "util/error.h"
#include "util/util.h"

struct build_id build_id_from(const void *bytes, size_t size)
{
	struct build_id id = { .size = size <= BUILD_ID_MAX ? size : 0 };

	for (size_t i = 0; i < id.size; i++) {
		id.bytes[i] = ((const u8 *)bytes)[i];
		sprintf(id.text + 2 * i, "%02x", id.bytes[i]);
	}
	return id;
}

struct build_id build_id_of(Elf *elf)
{
	const void *bytes = NULL;
	ssize_t size = dwelf_elf_gnu_build_id(elf, &bytes);

	return build_id_from(bytes, size > 0 ? size : 0);
}

struct build_id build_id_by_scan(const struct blob *blob, bool skip_vdsos)
{
	static const struct {
		Elf64_Nhdr sizes;
		char name[4];
	} head = { { 4, 20, NT_GNU_BUILD_ID }, "GNU" };
	const u8 *at = blob->bytes, *end = at + blob->size;

	while ((at = memmem(at, end - at, &head, sizeof(head)))) {
		/* A vDSO's note is in the page that its ELF header starts. */
		size_t page = (at - blob->bytes) & ~4095UL;

		at += sizeof(head);
		if (end - at >= head.sizes.n_descsz &&
		    !(skip_vdsos && blob_has_at(blob, page, ELFMAG)))
			return build_id_from(at, head.sizes.n_descsz);
	}
	return (struct build_id){};
}

bool elf_next_note(const void *notes, size_t size, size_t *at,
		   struct elf_note *note)
{
	const char *name;
	Elf64_Nhdr head;
	u64 contents;

	if (!fits(*at, sizeof(head), size))
		return false;
	memcpy(&head, (const u8 *)notes + *at, sizeof(head));
	name = (const char *)notes + *at + sizeof(head);
	contents = *at + sizeof(head) + align_up(head.n_namesz, 4);
	if (!fits(contents, head.n_descsz, size))
		return false;
	*note = (struct elf_note){
		.name = memchr(name, '\0', head.n_namesz) ? name : "",
		.type = head.n_type,
		.bytes = (const u8 *)notes + contents,
		.size = head.n_descsz,
	};
	*at = contents + align_up(head.n_descsz, 4);
	return true;
}

static Elf *checked(Elf *elf)
{
	GElf_Ehdr header;

	if (!elf || !gelf_getehdr(elf, &header))
		set_error("it is not an ELF file");
	else if (header.e_ident[EI_CLASS] != ELFCLASS64 ||
		 header.e_ident[EI_DATA] != ELFDATA2LSB)
		set_error("it is not a 64-bit little-endian ELF file");
	else
		return elf;
	elf_end(elf);
	return NULL;
}

Elf *elf_from_blob(const struct blob *blob)
{
	elf_version(EV_CURRENT);
	return checked(elf_memory((char *)blob->bytes, blob->size));
}

Elf *elf_from_fd(int fd)
{
	elf_version(EV_CURRENT);
	return checked(elf_begin(fd, ELF_C_READ, NULL));
}

Elf64_Ehdr elf_header(Elf *elf)
{
	GElf_Ehdr header = {};

	gelf_getehdr(elf, &header);
	return header;
}

u64 elf_headers_end(Elf *elf, u64 size)
{
	Elf64_Ehdr header = elf_header(elf);
	u64 table = header.e_shnum * sizeof(Elf64_Shdr);

	if (!header.e_shoff)
		return size;
	return fits(header.e_shoff, table, size) ? header.e_shoff + table : 0;
}

bool elf_is_debug_only(Elf *elf)
{
	for (struct elf_section section = {}; elf_next_section(elf, &section);)
		if (!strcmp(section.name, ".text"))
			return section.header.sh_type == SHT_NOBITS;
	return false;
}

bool elf_next_section(Elf *elf, struct elf_section *section)
{
	size_t names = 0;

	section->scn = elf_nextscn(elf, section->scn);
	if (!section->scn || !gelf_getshdr(section->scn, &section->header))
		return false;
	elf_getshdrstrndx(elf, &names);
	section->name = elf_strptr(elf, names, section->header.sh_name) ?: "";
	return true;
}

bool elf_find_section(Elf *elf, u32 type, struct elf_section *section)
{
	*section = (struct elf_section){};
	while (elf_next_section(elf, section))
		if (section->header.sh_type == type)
			return true;
	return false;
}

const void *elf_entries(Elf_Scn *scn, size_t entry_size, size_t *count)
{
	Elf_Data *data = scn ? elf_getdata(scn, NULL) : NULL;
	size_t alignment = min_u64(entry_size, sizeof(u64));

	*count = 0;
	if (!data || !data->d_buf || (uintptr_t)data->d_buf % alignment)
		return NULL;
	*count = data->d_size / entry_size;
	return data->d_buf;
}

struct elf_symtab elf_symtab(Elf *elf, u32 type)
{
	struct elf_symtab symtab = {};
	struct elf_section section;

	if (!elf_find_section(elf, type, &section))
		return symtab;
	symtab.strings = elf_entries(elf_getscn(elf, section.header.sh_link), 1,
				     &symtab.strings_size);
	if (!symtab.strings_size || symtab.strings[symtab.strings_size - 1])
		return (struct elf_symtab){};
	symtab.symbols =
		elf_entries(section.scn, sizeof(Elf64_Sym), &symtab.count);
	return symtab;
}

const char *elf_symbol_name(const struct elf_symtab *symtab,
			    const Elf64_Sym *symbol)
{
	return symbol->st_name < symtab->strings_size ?
		       symtab->strings + symbol->st_name :
		       "";
}
