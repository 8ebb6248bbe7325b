/* SPDX-License-Identifier: GPL-2.0-only */
/* libelf, for 64-bit little-endian files that may be damaged. */
#ifndef IMAGE_ELF_FILE_H
#define IMAGE_ELF_FILE_H

#include <gelf.h>

#include "image/blob.h"

#define BUILD_ID_MAX 32

struct build_id {
	u8 bytes[BUILD_ID_MAX];
	size_t size; /* 0: none */
	char text[2 * BUILD_ID_MAX + 1];
};

struct build_id build_id_from(const void *bytes, size_t size);
struct build_id build_id_of(Elf *elf);
/* Finds the note by its looks, in a file with no headers that lead to it. */
struct build_id build_id_by_scan(const struct blob *blob, bool skip_vdsos);

static inline bool same_build(const struct build_id *a,
			      const struct build_id *b)
{
	return a->size && !strcmp(a->text, b->text);
}

/* These return NULL, with an error that does not name the file. */
Elf *elf_from_blob(const struct blob *blob);
Elf *elf_from_fd(int fd);

/* Only for a file from the two above. */
Elf64_Ehdr elf_header(Elf *elf);
/* The offset behind the section headers, or 0 if a file of @size is cut before. */
u64 elf_headers_end(Elf *elf, u64 size);
/* What "objcopy --only-keep-debug" leaves: the same build ID, and no code. */
bool elf_is_debug_only(Elf *elf);

/* A section with its header and name; the name is never NULL. */
struct elf_section {
	Elf_Scn *scn;
	GElf_Shdr header;
	const char *name;
};

/* Starts from a zeroed @section; false after the last. */
bool elf_next_section(Elf *elf, struct elf_section *section);
bool elf_find_section(Elf *elf, u32 type, struct elf_section *section);
/* Its entries as an aligned array, or NULL with a *@count of 0. */
const void *elf_entries(Elf_Scn *scn, size_t entry_size, size_t *count);

struct elf_note {
	const char *name;
	u32 type;
	const u8 *bytes;
	size_t size;
};

/* Takes the note at offset *@at of @notes, and moves on. False at the end, or at damage. */
bool elf_next_note(const void *notes, size_t size, size_t *at,
		   struct elf_note *note);

struct elf_symtab {
	const Elf64_Sym *symbols;
	size_t count;
	const char *strings;
	size_t strings_size;
};

/* @type is SHT_SYMTAB or SHT_DYNSYM. All zero if the file has none. */
struct elf_symtab elf_symtab(Elf *elf, u32 type);
const char *elf_symbol_name(const struct elf_symtab *symtab,
			    const Elf64_Sym *symbol);

#endif
