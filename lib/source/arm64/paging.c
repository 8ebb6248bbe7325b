// SPDX-License-Identifier: GPL-2.0-only
/* arm64's page tables: pages of 4, 16 or 64 KiB, and addresses of up to 52 bits. */
#include "source/paging.h"
#include "source/source.h"
#include "util/util.h"

#define VALID (1ULL << 0)
#define TABLE_OR_PAGE (1ULL << 1)
#define PAGE_NO_EXECUTE (1ULL << 53)
#define TABLE_NO_EXECUTE (1ULL << 59)

#define SHIFT_64K 16
#define FEWEST_BITS 36
#define MOST_BITS 52
/* A smaller slide comes of where the image was loaded, not of KASLR. */
#define IMAGE_ALIGN (2 << 20)

/* In NT_PRSTATUS: 112 bytes about the task, then x0 to x30, sp and pc. */
#define PRSTATUS_SP (112 + 31 * 8)
#define PRSTATUS_PC (PRSTATUS_SP + 8)

/* LPA2 is the layout of entries that gives 52 bits to the two smaller page sizes. */
static bool has_lpa2(const struct paging *paging)
{
	return paging->page_shift < SHIFT_64K &&
	       paging->address_bits == MOST_BITS;
}

static bool describe(struct paging *paging, const char *vmcoreinfo)
{
	u64 top, image_offset, page_size, bits, unused_bits, slide;

	if (!vmcoreinfo_number(vmcoreinfo, "SYMBOL(swapper_pg_dir)", &top) ||
	    !vmcoreinfo_number(vmcoreinfo, "NUMBER(kimage_voffset)",
			       &image_offset) ||
	    !vmcoreinfo_number(vmcoreinfo, "NUMBER(VA_BITS)", &bits) ||
	    !vmcoreinfo_number(vmcoreinfo, "PAGESIZE", &page_size) ||
	    (page_size != 4096 && page_size != 16384 && page_size != 65536))
		return false;
	paging->root = top - image_offset;
	paging->page_shift = __builtin_ctzll(page_size);
	/*
	 * On a CPU without 52 bits, a kernel built for them drops its top level. With
	 * 64 KiB pages it keeps the table, of which the CPU uses the last entries.
	 */
	if (paging->page_shift < SHIFT_64K &&
	    vmcoreinfo_number(vmcoreinfo, "NUMBER(TCR_EL1_T1SZ)", &unused_bits))
		bits = 64 - unused_bits;
	if (bits < FEWEST_BITS || bits > MOST_BITS)
		return false;
	paging->address_bits = bits;
	paging->randomized =
		vmcoreinfo_number(vmcoreinfo, "KERNELOFFSET", &slide) &&
		slide >= IMAGE_ALIGN;
	paging->frame_mask = (1ULL << (has_lpa2(paging) ? 50 : 48)) - page_size;
	return true;
}

/* The top bits of a 52-bit physical address are kept in an entry's low bits. */
static u64 frame_of(const struct paging *paging, u64 value)
{
	u64 frame = value & paging->frame_mask;

	if (has_lpa2(paging))
		return frame | (value >> 8 & 0x3) << 50;
	if (paging->page_shift == SHIFT_64K)
		return frame | (value >> 12 & 0xf) << 48;
	return frame;
}

static struct page_entry decode(const struct paging *paging, u64 value,
				u32 level)
{
	u64 frame = frame_of(paging, value);

	if (!(value & VALID) || (!level && !(value & TABLE_OR_PAGE)))
		return (struct page_entry){ .kind = ENTRY_ABSENT };
	if (level && (value & TABLE_OR_PAGE))
		return (struct page_entry){ ENTRY_TABLE, frame,
					    value & TABLE_NO_EXECUTE };
	return (struct page_entry){ ENTRY_MEMORY, frame,
				    value & PAGE_NO_EXECUTE };
}

/*
 * No dump has the register that points to the tables, so the program counter must
 * do. A crash can leave a wild one, but then the stack is still this kernel's.
 */
static enum cpu_evidence ask_cpu(const struct paging *paging,
				 const struct elf_note *note)
{
	struct translation page;
	u64 pc;

	if (strcmp(note->name, "CORE") != 0 || note->type != NT_PRSTATUS ||
	    !fits(PRSTATUS_PC, sizeof(pc), note->size))
		return CPU_SAYS_NOTHING;
	pc = get64(note->bytes + PRSTATUS_PC);
	if ((s64)pc >=
	    0) /* a user's program, the firmware, or a CPU that is off */
		return CPU_SAYS_NOTHING;
	if (paging_translate(paging, pc, &page) && page.executable)
		return paging->randomized ? CPU_RUNS_IT : CPU_SAYS_NOTHING;
	if (paging_translate(paging, get64(note->bytes + PRSTATUS_SP), &page) ||
	    errno != ENXIO)
		return CPU_SAYS_NOTHING;
	return CPU_RUNS_ANOTHER;
}

const struct paging_arch arm64_paging = {
	.machine = EM_AARCH64,
	.describe = describe,
	.decode = decode,
	.ask_cpu = ask_cpu,
	.tag_mask = 0xffULL << 56,
};
