/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Computes any part of an ELF file from a list of regions, symbols and notes,
 * without ever holding the file. Its order is:
 *
 *	ELF header, the regions (at offsets of the caller's choice), the tables
 *
 * The tables end with the last note, at the file's very end. Gaps read as zero.
 */
#ifndef VMLINUX_PROC_ELF_SYNTH_H
#define VMLINUX_PROC_ELF_SYNTH_H

#include "common/portable.h"

#define ELF_SYNTH_PAGE 4096
/* ELF numbers its sections with 16 bits, and reserves the top values. */
#define ELF_SYNTH_MAX_REGIONS 65000

/* One segment and, in an executable, one section called NAME or NAME.OWNER. */
struct elf_region {
	u64 address;
	u64 size;
	u64 offset;
	const char *name;
	const char *owner;
	u32 flags; /* PF_* */
	u32 source; /* the caller's own: where the bytes come from */
};

struct elf_synth_note {
	const char *name;
	u32 type;
	u32 size;
	const void *contents; /* NULL: ask read_note() on every read */
};

/* The symbols of one object; ELF wants all locals before all globals. */
struct elf_symbol_group {
	u32 count[2]; /* local, global */
	u32 strings_size;
};

/* A buffer that stands for bytes @start to @start + @size of something. */
struct elf_window {
	u8 *bytes;
	u64 start;
	u64 size;
};

struct elf_symbol_sink;

/* Windows arrive zeroed, and count from the start of what they ask for. */
struct elf_synth_ops {
	/* Calls elf_put_symbol() from the @first on, until it returns false. */
	void (*read_symbols)(void *context, u32 group, bool global, u32 first,
			     struct elf_symbol_sink *sink);
	void (*read_strings)(void *context, u32 group,
			     const struct elf_window *window);
	void (*read_note)(void *context, const struct elf_window *window);
};

enum elf_table {
	ELF_SYMTAB,
	ELF_STRTAB,
	ELF_SHSTRTAB,
	ELF_SECTIONS,
	ELF_SEGMENTS,
	ELF_NOTES,
	ELF_NR_TABLES,
};

struct elf_synth {
	u16 type; /* ET_EXEC, or ET_CORE: no sections and no symbols */
	u16 machine;
	u32 nr_regions;
	u32 nr_groups;
	u32 nr_notes;
	const struct elf_region *regions; /* by address, not overlapping */
	const struct elf_symbol_group *groups;
	const struct elf_synth_note *notes;
	const struct elf_synth_ops *ops;
	void *context;
	/* Bytes of one region that are the section .BTF too, unless it is 0. */
	u64 btf_start, btf_end;

	/* Set by elf_synth_layout() */
	u64 size;
	u32 nr_locals;
	struct {
		u64 offset;
		u64 size;
	} tables[ELF_NR_TABLES];
};

/*
 * Puts the tables behind the regions and behind @reserved, in a file of at least
 * @min_size bytes. Returns 0, or -EOVERFLOW if ELF cannot hold so much.
 */
int elf_synth_layout(struct elf_synth *elf, u64 reserved, u64 min_size);

/*
 * Returns the region at @offset, whose bytes the caller copies, or NULL for
 * bytes that elf_synth_read() makes. Cuts *@size where that answer ends.
 */
const struct elf_region *elf_synth_locate(const struct elf_synth *elf,
					  u64 offset, u64 *size);
void elf_synth_read(const struct elf_synth *elf, u64 offset, void *buffer,
		    u64 size);

/* The region that holds @address, or NULL. */
const struct elf_region *elf_find_region(const struct elf_region *regions,
					 u32 count, u64 address);

/* Copies what the window shows of @size bytes that belong at @offset. */
void elf_put(const struct elf_window *window, u64 offset, const void *bytes,
	     u64 size);

/*
 * @name is an offset into the group's strings, and @binding an STB_* value. The
 * section and the type follow from @address, and @size is cut at the section's
 * end. Returns whether more symbols are wanted.
 */
bool elf_put_symbol(struct elf_symbol_sink *sink, u32 name, u64 address,
		    u64 size, u8 binding);

#endif
