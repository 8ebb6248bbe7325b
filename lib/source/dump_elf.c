// SPDX-License-Identifier: GPL-2.0-only
/*
 * An ELF core whose segments have physical addresses: /proc/vmcore, makedumpfile -E,
 * and QEMU's default.
 */
#include "source/dump_memory.h"
#include "source/paging.h"
#include "util/util.h"

#define NO_PHYSICAL_ADDRESS UINT64_MAX

static bool is_elf_core(const u8 *head, size_t size)
{
	size_t at = offsetof(Elf64_Ehdr, e_type);

	if (!fits(at, sizeof(u16), size) || memcmp(head, ELFMAG, SELFMAG) != 0)
		return false;
	return get16(head + at) ==
	       (head[EI_DATA] == ELFDATA2MSB ? ET_CORE << 8 : ET_CORE);
}

/* The header's own field holds no more than 65,534. */
static int count_segments(const struct dump_memory *memory,
			  const Elf64_Ehdr *header, u32 *count)
{
	Elf64_Shdr first;

	*count = header->e_phnum;
	if (*count != PN_XNUM)
		return 0;
	if (dump_read_header(memory, header->e_shoff, &first, sizeof(first)))
		return -1;
	*count = first.sh_info;
	return 0;
}

static int add_segment(struct dump_memory *memory, u64 offset)
{
	Elf64_Phdr segment;

	if (dump_read_header(memory, offset, &segment, sizeof(segment)))
		return -1;
	if (segment.p_type == PT_NOTE)
		return dump_add_notes(memory, segment.p_offset,
				      segment.p_filesz);
	if (segment.p_type != PT_LOAD || segment.p_paddr == NO_PHYSICAL_ADDRESS)
		return 0;
	/* What p_memsz has beyond this was filtered out, and need not be zeros. */
	return dump_add_plain(memory, (struct extent){ segment.p_paddr,
						       segment.p_filesz,
						       segment.p_offset });
}

static int refuse_other_cores(const struct dump_memory *memory)
{
	struct elf_note note;

	for (size_t at = 0;
	     elf_next_note(memory->notes, memory->notes_size, &at, &note);) {
		if (strcmp(note.name, "CORE") != 0)
			continue;
		if (note.type == NT_AUXV)
			return fail(
				"it is the core of a user's program, not a dump of a machine's memory");
		if (note.type == NT_TASKSTRUCT)
			return fail(
				"it is a copy of /proc/kcore, which changed while it was read; take a snapshot with vmlinux-snapshot");
	}
	return 0;
}

static int open_elf(struct dump_memory *memory)
{
	Elf64_Ehdr header;
	u32 count;

	if (dump_read_header(memory, 0, &header, sizeof(header)))
		return -1;
	if (header.e_ident[EI_CLASS] != ELFCLASS64 ||
	    !paging_knows_machine(header.e_machine))
		return fail(
			"it is the core of a 32-bit machine or program, or of another architecture; only x86-64 and arm64 kernels can be checked");
	if (count_segments(memory, &header, &count))
		return -1;
	if (!count)
		return fail(
			"it is a core without segments, as Xen writes them, and that format is not supported");
	if (header.e_phentsize != sizeof(Elf64_Phdr))
		return fail("its ELF header is damaged");
	for (u64 i = 0; i < count; i++)
		if (add_segment(memory,
				header.e_phoff + i * sizeof(Elf64_Phdr)))
			return -1;
	return refuse_other_cores(memory) ?: dump_finish_plain(memory);
}

const struct dump_format elf_dump = {
	.matches = is_elf_core,
	.open = open_elf,
	.read = dump_read_plain,
};
