// SPDX-License-Identifier: GPL-2.0-only
#include "process/inspection.h"
#include "util/memory.h"
#include "util/util.h"

#define NOTE_TYPE 3
/* The probe's, a base and a semaphore's; then provider, name and arguments. */
#define ADDRESSES_SIZE (3 * sizeof(u64))

static char *name_in(const char *note, size_t size)
{
	const char *provider = note + ADDRESSES_SIZE, *end = note + size;
	const char *name = memchr(provider, '\0', end - provider);

	return name ? xasprintf("%s:%.*s", provider, (int)(end - name - 1),
				name + 1) :
		      NULL;
}

static char *search_notes(Elf_Data *data, u64 address)
{
	struct elf_note note;

	for (size_t at = 0;
	     data && elf_next_note(data->d_buf, data->d_size, &at, &note);)
		if (note.type == NOTE_TYPE && note.size > ADDRESSES_SIZE &&
		    get64(note.bytes) == address)
			return name_in((const char *)note.bytes, note.size);
	return NULL;
}

char *usdt_name_at(Elf *elf, u64 address)
{
	for (struct elf_section section = {}; elf_next_section(elf, &section);)
		if (!strcmp(section.name, ".note.stapsdt"))
			return search_notes(elf_getdata(section.scn, NULL),
					    address);
	return NULL;
}
