// SPDX-License-Identifier: GPL-2.0-only
#include "source/dump_memory.h"
#include "source/source.h"
#include "util/util.h"

/* The kernel gives the text one page. */
#define MAX_VMCOREINFO 65536

char *vmcoreinfo_in_header(const struct dump_memory *memory)
{
	struct elf_note note;

	for (size_t at = 0;
	     elf_next_note(memory->notes, memory->notes_size, &at, &note);)
		if (!strcmp(note.name, VMCOREINFO_NOTE_NAME) &&
		    note.size <= MAX_VMCOREINFO)
			return memcpy(xcalloc(note.size + 1, 1), note.bytes,
				      note.size);
	return NULL;
}

char *vmcoreinfo_in_memory(struct dump_memory *memory, u64 address)
{
	struct {
		Elf64_Nhdr head;
		char name[12];
	} start;
	char *text;

	if (!dump_memory_read(memory, address, &start, sizeof(start)) ||
	    start.head.n_namesz != sizeof(VMCOREINFO_NOTE_NAME) ||
	    memcmp(start.name, VMCOREINFO_NOTE_NAME, start.head.n_namesz) !=
		    0 ||
	    start.head.n_descsz > MAX_VMCOREINFO)
		return NULL;
	text = xcalloc(start.head.n_descsz + 1, 1);
	if (dump_memory_read(memory, address + sizeof(start), text,
			     start.head.n_descsz))
		return text;
	free(text);
	return NULL;
}
