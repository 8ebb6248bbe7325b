/* SPDX-License-Identifier: GPL-2.0-only */
/* Makes the memory of a tiny x86-64 machine with kernels in it, and dumps of that. */
#ifndef DUMP_MAKER_H
#define DUMP_MAKER_H

#include <endian.h>
#include <lzo/lzo1x.h>
#include <sys/mman.h>
#include <zlib.h>
#include <zstd.h>

#include "ktap.h"
#include "util/memory.h"
#include "util/util.h"

#define PAGE 4096
#define RAM_PAGES 32
#define TEXT 0xffffffff81000000
#define TEXT_SIZE (3 * PAGE)

/* A kernel's pages, counted from its first. */
enum {
	TOP,
	USER_TOP,
	PUD,
	PMD,
	PTE,
	DATA,
	NOTE,
	CODE,
	KERNEL_PAGES = CODE + 3
};

struct made_machine {
	u8 ram[RAM_PAGES][PAGE];
	bool filtered[RAM_PAGES];
	u8 notes[4 * PAGE];
	size_t notes_size;
};

struct made_file {
	u8 bytes[2 * RAM_PAGES * PAGE];
	size_t size;
};

/* The DATA page: a kallsyms of two symbols, and the variable that one names. */
struct made_data {
	u64 note_pointer, base;
	u32 count;
	s32 offsets[2];
	u8 names[28];
	char tokens[256][2];
	u16 token_index[256];
};

/* The code is mapped at TEXT, in reverse order; the other pages in order, further on. */
#define ADDRESS_OF(page) (TEXT + (16 + (page)) * PAGE)
#define DATA_ADDRESS(member) \
	(ADDRESS_OF(DATA) + offsetof(struct made_data, member))

static inline size_t put_note(u8 *to, const char *name, u32 type,
			      const void *contents, size_t size)
{
	Elf64_Nhdr head = { strlen(name) + 1, size, type };
	size_t at = sizeof(head) + align_up(head.n_namesz, 4);

	memcpy(mempcpy(to, &head, sizeof(head)), name, head.n_namesz);
	memcpy(to + at, contents, size);
	return at + align_up(size, 4);
}

static inline void add_note(struct made_machine *machine, const char *name,
			    u32 type, const void *contents, size_t size)
{
	machine->notes_size += put_note(machine->notes + machine->notes_size,
					name, type, contents, size);
}

/* As kdump does with the note of the kernel at page @first. */
static inline void add_header_note(struct made_machine *machine, u32 first)
{
	const u8 *note = machine->ram[first + NOTE];

	add_note(machine, "VMCOREINFO", 0, note + 24, get32(note + 4));
}

/* As QEMU does for a CPU whose top table is at that page. */
static inline void add_cpu(struct made_machine *machine, u32 top_page)
{
	u64 state[55] = { [49] = 0x80050033, [52] = top_page * PAGE | 5 };

	add_note(machine, "QEMU", 0, state, sizeof(state));
}

static inline void make_data(struct made_data *data)
{
	*data = (struct made_data){ .note_pointer = ADDRESS_OF(NOTE),
				    .base = TEXT,
				    .count = 2,
				    .offsets = { 0, ADDRESS_OF(DATA) - TEXT },
				    .names = "\7T_stext\20Bvmcoreinfo_note" };
	for (int token = 0; token < 256; token++) {
		data->tokens[token][0] = token;
		data->token_index[token] = 2 * token;
	}
}

static inline void make_note(u8 *page, u32 first, const char *release)
{
	char *text = xasprintf(
		"OSRELEASE=%s\nPAGESIZE=4096\nSYMBOL(_stext)=%lx\n"
		"SYMBOL(swapper_pg_dir)=%lx\nSYMBOL(init_top_pgt)=%lx\n"
		"NUMBER(phys_base)=%ld\nSYMBOL(kallsyms_names)=%lx\n"
		"SYMBOL(kallsyms_num_syms)=%lx\nSYMBOL(kallsyms_token_table)=%lx\n"
		"SYMBOL(kallsyms_token_index)=%lx\nSYMBOL(kallsyms_offsets)=%lx\n"
		"SYMBOL(kallsyms_relative_base)=%lx\n",
		release, TEXT, ADDRESS_OF(TOP), ADDRESS_OF(TOP),
		first * PAGE - (ADDRESS_OF(TOP) - 0xffffffff80000000),
		DATA_ADDRESS(names), DATA_ADDRESS(count), DATA_ADDRESS(tokens),
		DATA_ADDRESS(token_index), DATA_ADDRESS(offsets),
		DATA_ADDRESS(base));

	put_note(page, "VMCOREINFO", 0, text, strlen(text));
	free(text);
}

/* The first page packs well, the second not at all, and the third is zeros. */
static inline void make_text(u8 text[TEXT_SIZE], u32 first)
{
	u64 seed = first + 1;

	memset(text, 0, TEXT_SIZE);
	for (int i = 0; i < 2 * PAGE; i++)
		text[i] = 1 + random_below(&seed, i < PAGE ? 3 : 255);
}

static inline void set_entry(struct made_machine *machine, u32 table, u32 index,
			     u32 page)
{
	put_number(machine->ram[table] + 8 * index, page * PAGE | 0x63, 8);
}

/* @first is even, as a top table's page is with PTI. */
static inline void add_kernel(struct made_machine *machine, u32 first,
			      const char *release)
{
	u8 text[TEXT_SIZE];

	set_entry(machine, first + TOP, 511, first + PUD);
	set_entry(machine, first + PUD, 510, first + PMD);
	set_entry(machine, first + PMD, 8, first + PTE);
	for (u32 page = 0; page < CODE; page++)
		set_entry(machine, first + PTE, 16 + page, first + page);
	make_text(text, first);
	for (u32 i = 0; i < TEXT_SIZE / PAGE; i++) {
		u32 page = first + KERNEL_PAGES - 1 - i;

		set_entry(machine, first + PTE, i, page);
		memcpy(machine->ram[page], text + i * PAGE, PAGE);
	}
	make_data((struct made_data *)machine->ram[first + DATA]);
	make_note(machine->ram[first + NOTE], first, release);
}

static inline void *append(struct made_file *file, const void *bytes,
			   size_t size)
{
	EXPECT(fits(file->size, size, sizeof(file->bytes)));
	file->size += size;
	return memcpy(file->bytes + file->size - size, bytes, size);
}

/* A segment for each page, which has no bytes in the file if it is filtered. */
static inline void write_elf(const struct made_machine *machine,
			     struct made_file *file)
{
	Elf64_Ehdr header = { .e_ident = ELFMAG "\2\1\1",
			      .e_type = ET_CORE,
			      .e_machine = EM_X86_64,
			      .e_phoff = sizeof(header),
			      .e_phentsize = sizeof(Elf64_Phdr),
			      .e_phnum = 1 + RAM_PAGES };
	Elf64_Phdr *segment = (Elf64_Phdr *)(file->bytes + sizeof(header));

	append(file, &header, sizeof(header));
	file->size += header.e_phnum * sizeof(*segment);
	*segment++ = (Elf64_Phdr){ .p_type = PT_NOTE,
				   .p_offset = file->size,
				   .p_filesz = machine->notes_size };
	append(file, machine->notes, machine->notes_size);
	for (u32 page = 0; page < RAM_PAGES; page++) {
		size_t size = machine->filtered[page] ? 0 : PAGE;

		*segment++ = (Elf64_Phdr){ .p_type = PT_LOAD,
					   .p_offset = file->size,
					   .p_paddr = page * PAGE,
					   .p_filesz = size,
					   .p_memsz = PAGE };
		append(file, machine->ram[page], size);
	}
}

static inline void write_lime(const struct made_machine *machine,
			      struct made_file *file)
{
	for (u32 page = 0; page < RAM_PAGES; page++) {
		u64 header[4] = { 0x14c694d45, page * PAGE,
				  page * PAGE + PAGE - 1 };

		if (machine->filtered[page])
			continue;
		append(file, header, sizeof(header));
		append(file, machine->ram[page], PAGE);
	}
}

/* The flags in a page's descriptor. */
enum packing {
	RAW = 0,
	ZLIB = 1,
	LZO = 2,
	SNAPPY = 4,
	ZSTD = 0x20
};

/* Enough of snappy for a page of one byte: its length, that byte, and copies of it. */
static inline size_t pack_snappy(const u8 *page, u8 *packed)
{
	u8 *end = mempcpy(packed, (u8[]){ 0x80, 0x20, 0, page[0] }, 4);

	if (memcmp(page, page + 1, PAGE - 1) != 0)
		return PAGE;
	for (int copy = 0; copy < (PAGE - 1) / 63; copy++)
		end = mempcpy(end, (u8[]){ 62 << 2 | 2, 1, 0 }, 3);
	return end - packed;
}

static inline size_t pack(const u8 *page, enum packing packing, u8 *packed)
{
	static u64 scratch[LZO1X_1_MEM_COMPRESS / sizeof(u64)];
	unsigned long size = 2 * PAGE;

	if (packing == ZLIB)
		compress(packed, &size, page, PAGE);
	if (packing == LZO)
		lzo1x_1_compress(page, PAGE, packed, &size, scratch);
	if (packing == SNAPPY)
		size = pack_snappy(page, packed);
	if (packing == ZSTD)
		size = ZSTD_compress(packed, size, page, PAGE, 1);
	return size;
}

#define BLOCK_SIZE_AT 428
#define SPLIT_AT (PAGE + 12)
#define DESCRIPTORS_AT (8 * PAGE)

/* The blocks: the header, a sub-header with the notes in five, and two bitmaps. */
static inline void write_compressed(const struct made_machine *machine,
				    enum packing packing,
				    struct made_file *file)
{
	u8 *bytes = file->bytes, *descriptor = bytes + DESCRIPTORS_AT;

	memcpy(bytes, "KDUMP   \6", 10);
	memcpy(bytes + BLOCK_SIZE_AT, (u32[]){ PAGE, 5, 2, RAM_PAGES }, 16);
	memcpy(bytes + PAGE + 48, (u64[]){ 2 * PAGE, machine->notes_size }, 16);
	put_number(bytes + PAGE + 96, RAM_PAGES, 8);
	memcpy(bytes + 2 * PAGE, machine->notes, machine->notes_size);
	memset(bytes + 6 * PAGE, 0xff, RAM_PAGES / 8);
	file->size = DESCRIPTORS_AT + RAM_PAGES * 24;
	for (u32 page = 0; page < RAM_PAGES; page++) {
		u8 packed[2 * PAGE];
		size_t size = min_u64(pack(machine->ram[page], packing, packed),
				      PAGE);

		if (machine->filtered[page])
			continue;
		bytes[7 * PAGE + page / 8] |= 1 << page % 8;
		put_number(descriptor, file->size, 8);
		put_number(descriptor + 8, size, 4);
		put_number(descriptor + 12, size < PAGE ? packing : RAW, 4);
		descriptor += 24;
		append(file, size < PAGE ? packed : machine->ram[page], size);
	}
}

static inline void add_record(struct made_file *flat, u64 offset,
			      const void *bytes, size_t size)
{
	append(flat, (u64[]){ htobe64(offset), htobe64(size) }, 16);
	append(flat, bytes, size);
}

#define RECORD_SIZE 3000

/* The header is written twice, first blank, and the other records in swapped pairs. */
static inline void flatten(struct made_file *file)
{
	struct made_file *flat = xcalloc(1, sizeof(*flat));

	memcpy(flat->bytes, "makedumpfile", 13);
	flat->size = PAGE;
	add_record(flat, 0, (u8[100]){}, 100);
	for (size_t i = 0; i <= file->size / RECORD_SIZE + 1; i++) {
		size_t at = (i ^ 1) * RECORD_SIZE;

		if (at < file->size)
			add_record(flat, at, file->bytes + at,
				   min_u64(RECORD_SIZE, file->size - at));
	}
	append(flat, (s64[]){ -1, -1 }, 16);
	*file = *flat;
	free(flat);
}

enum made_format {
	ELF,
	FLAT_ELF,
	COMPRESSED_RAW,
	COMPRESSED_ZLIB,
	COMPRESSED_LZO,
	COMPRESSED_SNAPPY,
	COMPRESSED_ZSTD,
	FLAT_ZLIB,
	LIME, /* the one without notes */
	NR_FORMATS,
};

/* Returns a file to free(). */
static inline struct made_file *make_dump(const struct made_machine *machine,
					  enum made_format format)
{
	static const enum packing packings[NR_FORMATS] = {
		[COMPRESSED_ZLIB] = ZLIB,     [COMPRESSED_LZO] = LZO,
		[COMPRESSED_SNAPPY] = SNAPPY, [COMPRESSED_ZSTD] = ZSTD,
		[FLAT_ZLIB] = ZLIB,
	};
	struct made_file *file = xcalloc(1, sizeof(*file));

	if (format == ELF || format == FLAT_ELF)
		write_elf(machine, file);
	else if (format == LIME)
		write_lime(machine, file);
	else
		write_compressed(machine, packings[format], file);
	if (format == FLAT_ELF || format == FLAT_ZLIB)
		flatten(file);
	return file;
}

static inline int fd_of(const void *bytes, size_t size)
{
	int fd = memfd_create("dump", 0);

	EXPECT_EQ(size, write(fd, bytes, size));
	return fd;
}

#endif
