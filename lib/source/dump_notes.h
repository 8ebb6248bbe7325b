/* SPDX-License-Identifier: GPL-2.0-only */
/* The ELF notes of a dump, and the one that a kernel keeps in its own memory. */
#ifndef SOURCE_DUMP_NOTES_H
#define SOURCE_DUMP_NOTES_H

#include "source/dump_memory.h"
#include "source/paging.h"

/* Start with *@at 0. False after the last note, or at a damaged one. */
bool dump_next_note(const struct dump_memory *memory, size_t *at,
		    struct cpu_note *note);

/* Both return the text of a VMCOREINFO note to free(), or NULL if there is none. */
char *vmcoreinfo_in_header(const struct dump_memory *memory);
char *vmcoreinfo_in_memory(struct dump_memory *memory, u64 address);

#endif
