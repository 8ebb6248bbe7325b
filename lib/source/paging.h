/* SPDX-License-Identifier: GPL-2.0-only */
/* A kernel's page tables, walked as its CPU walks them. */
#ifndef SOURCE_PAGING_H
#define SOURCE_PAGING_H

#include "image/elf_file.h"

/* False, with errno set, unless all of it was read. */
typedef bool read_physical_fn(void *context, u64 address, void *buffer,
			      size_t size);

struct paging {
	const struct paging_arch *arch;
	read_physical_fn *read_physical;
	void *context;
	u64 root; /* the physical address of the top table */
	u32 page_shift;
	u32 address_bits; /* how many bits of an address index the tables */
	u64 frame_mask; /* the bits of an entry that are address bits in place */
	bool randomized; /* no other boot has code at this kernel's addresses */
};

struct page_entry {
	enum {
		ENTRY_ABSENT,
		ENTRY_TABLE,
		ENTRY_MEMORY
	} kind;
	u64 physical;
	bool forbids_execution;
};

/* What a CPU's registers say about a kernel. */
enum cpu_evidence {
	CPU_SAYS_NOTHING,
	CPU_RUNS_IT,
	CPU_RUNS_ANOTHER,
};

struct paging_arch {
	u16 machine;
	/* Fills in the root and the sizes. False if the note is not of this architecture. */
	bool (*describe)(struct paging *paging, const char *vmcoreinfo);
	/* Level 0 holds the smallest pages. */
	struct page_entry (*decode)(const struct paging *paging, u64 entry,
				    u32 level);
	enum cpu_evidence (*ask_cpu)(const struct paging *paging,
				     const struct elf_note *note);
	/* The top bits of a pointer that the CPU ignores. */
	u64 tag_mask;
};

extern const struct paging_arch x86_paging, arm64_paging;

bool paging_knows_machine(u16 machine);
/* False if the note does not say where the tables are, or how they are laid out. */
bool paging_init(struct paging *paging, const char *vmcoreinfo,
		 read_physical_fn *read_physical, void *context);

struct translation {
	u64 physical;
	u64 size; /* from the address to the end of its page */
	bool executable;
};

/* These fail with ENXIO where nothing is mapped, or with read_physical()'s errno. */
bool paging_translate(const struct paging *paging, u64 address,
		      struct translation *found);
bool paging_read(const struct paging *paging, u64 address, void *buffer,
		 size_t size);

#endif
