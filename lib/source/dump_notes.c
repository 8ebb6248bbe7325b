// SPDX-License-Identifier: GPL-2.0-only
#include "source/dump_memory.h"
#include "source/source.h"
#include "util/util.h"

#define NOTE_ALIGN 4
/* The kernel gives the text one page. */
#define MAX_VMCOREINFO 65536

bool dump_next_note(const struct dump_memory *memory, size_t *at,
		    struct cpu_note *note)
{
	const char *name;
	Elf64_Nhdr head;
	u64 contents;

	if (!fits(*at, sizeof(head), memory->notes_size))
		return false;
	memcpy(&head, memory->notes + *at, sizeof(head));
	name = (const char *)memory->notes + *at + sizeof(head);
	contents = *at + sizeof(head) + align_up(head.n_namesz, NOTE_ALIGN);
	if (!fits(contents, head.n_descsz, memory->notes_size))
		return false;
	*note = (struct cpu_note){
		.name = memchr(name, '\0', head.n_namesz) ? name : "",
		.type = head.n_type,
		.bytes = memory->notes + contents,
		.size = head.n_descsz,
	};
	*at = contents + align_up(head.n_descsz, NOTE_ALIGN);
	return true;
}

char *vmcoreinfo_in_header(const struct dump_memory *memory)
{
	struct cpu_note note;

	for (size_t at = 0; dump_next_note(memory, &at, &note);)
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
