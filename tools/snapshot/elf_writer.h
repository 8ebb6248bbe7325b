/* SPDX-License-Identifier: GPL-2.0-only */
/* Collects regions of memory, symbols and notes, and writes them as one ELF file. */
#ifndef SNAPSHOT_ELF_WRITER_H
#define SNAPSHOT_ELF_WRITER_H

#include "elf_synth.h"
#include "util/memory.h"

/* Called while writing, for one piece after another. Returns 0, or fail(). */
typedef int region_reader(void *context, u64 address, void *buffer,
			  size_t size);

/* One segment and, in an executable, one section. */
struct writer_region {
	u64 address;
	u64 size;
	const char *name;
	u32 flags; /* PF_* */
	region_reader *read;
	void *context;
};

struct writer_symbol {
	u64 address;
	u64 size;
	u32 name; /* an offset into the strings */
};

/* Set @type and @machine, and leave the rest zero. */
struct elf_writer {
	u16 type; /* ET_EXEC, or ET_CORE: no sections and no symbols */
	u16 machine;
	u64 btf_start, btf_end; /* see struct elf_synth */
	VEC(struct writer_region) regions;
	VEC(struct writer_symbol) symbols[2]; /* local, global */
	VEC(char) strings;
	VEC(struct elf_synth_note) notes;
	VEC(void *) owned;
};

/* These copy names and contents. Regions come in any order, but must not overlap. */
void elf_writer_add_region(struct elf_writer *writer,
			   struct writer_region region);
/* Its type follows from its region. One that is in no region is left out. */
void elf_writer_add_symbol(struct elf_writer *writer, const char *name,
			   u64 address, u64 size, bool global);
void elf_writer_add_note(struct elf_writer *writer, const char *name, u32 type,
			 const void *contents, size_t size);

/* Replaces the contents of the file @fd. Errors do not name it. */
int elf_writer_write(struct elf_writer *writer, int fd);
/* Atomically, with mode 0600. The error is a whole message. */
int elf_writer_save(struct elf_writer *writer, const char *path);
void elf_writer_free(struct elf_writer *writer);

/* Makes a whole message of the last error, and returns -1. */
int cannot_save(const char *path);

#endif
