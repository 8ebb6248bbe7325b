// SPDX-License-Identifier: GPL-2.0-only
/* x86-64's page tables, of four levels or five. */
#include "source/paging.h"
#include "source/source.h"
#include "util/util.h"

/* The kernel's image is mapped here, from the physical address phys_base. */
#define START_KERNEL_MAP 0xffffffff80000000

#define PRESENT (1ULL << 0)
#define HUGE (1ULL << 7)
#define NO_EXECUTE (1ULL << 63)
#define FRAME_MASK 0x000ffffffffff000
#define GIGABYTE_LEVEL 2
#define LAST_ENTRY (511 * sizeof(u64))

/* In the note that QEMU writes for each CPU. */
#define QEMU_CR0 392
#define QEMU_CR3 416
#define CR0_PAGING (1ULL << 31)
/* With PTI, user code runs on a second top table, in the page after the kernel's. */
#define CR3_PTI_USER (1ULL << 12)

static bool describe(struct paging *paging, const char *vmcoreinfo)
{
	u64 top, phys_base, five_levels = 0, encrypted = 0;

	if (!vmcoreinfo_number(vmcoreinfo, "SYMBOL(init_top_pgt)", &top) ||
	    !vmcoreinfo_number(vmcoreinfo, "NUMBER(phys_base)", &phys_base))
		return false;
	vmcoreinfo_number(vmcoreinfo, "NUMBER(pgtable_l5_enabled)",
			  &five_levels);
	vmcoreinfo_number(vmcoreinfo, "NUMBER(sme_mask)", &encrypted);
	paging->root = top - START_KERNEL_MAP + phys_base;
	paging->page_shift = 12;
	paging->address_bits = five_levels ? 57 : 48;
	paging->frame_mask = FRAME_MASK & ~encrypted;
	return true;
}

static struct page_entry decode(const struct paging *paging, u64 value,
				u32 level)
{
	struct page_entry entry = { ENTRY_ABSENT, value & paging->frame_mask,
				    value & NO_EXECUTE };

	if (!(value & PRESENT))
		return entry;
	if (level && !(value & HUGE))
		entry.kind = ENTRY_TABLE;
	else if (level <= GIGABYTE_LEVEL)
		entry.kind = ENTRY_MEMORY;
	return entry;
}

/* The table under the top one's last entry maps the kernel and all its modules. */
static bool find_code_table(const struct paging *paging, u64 top, u64 *table)
{
	if (!paging->read_physical(paging->context,
				   (top & paging->frame_mask) + LAST_ENTRY,
				   table, sizeof(*table)))
		return false;
	*table &= paging->frame_mask;
	return true;
}

/* Each process has its own top table, and they all share that one. */
static enum cpu_evidence ask_cpu(const struct paging *paging,
				 const struct elf_note *note)
{
	u64 cr3, ours, theirs;

	if (strcmp(note->name, "QEMU") != 0 ||
	    !fits(QEMU_CR3, sizeof(cr3), note->size) ||
	    !(get64(note->bytes + QEMU_CR0) & CR0_PAGING) ||
	    !find_code_table(paging, paging->root, &ours))
		return CPU_SAYS_NOTHING;
	cr3 = get64(note->bytes + QEMU_CR3);
	if (find_code_table(paging, cr3 & ~CR3_PTI_USER, &theirs) &&
	    theirs == ours)
		return CPU_RUNS_IT;
	if (!find_code_table(paging, cr3, &theirs))
		return CPU_SAYS_NOTHING;
	return theirs == ours ? CPU_RUNS_IT : CPU_RUNS_ANOTHER;
}

const struct paging_arch x86_paging = {
	.machine = EM_X86_64,
	.describe = describe,
	.decode = decode,
	.ask_cpu = ask_cpu,
};
