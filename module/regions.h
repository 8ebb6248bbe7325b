/* SPDX-License-Identifier: GPL-2.0-only */
/* Which of the kernel's own memory is shown. All constant once loaded. */
#ifndef VMLINUX_PROC_REGIONS_H
#define VMLINUX_PROC_REGIONS_H

#include "common/ksyms_elf.h"
#include "common/note.h"

/* Text and rodata, each in two parts; ro_after_init, data and bss. */
#define KERNEL_MAX_REGIONS 7

struct kernel_map {
	struct vp_kernel info;
	u64 end; /* the live address of _end; if CODE_ONLY, one in the bss */
	u64 file_end; /* modules' offsets start here */

	/* Code and constants come first; the PF_W ones after are root's alone. */
	struct elf_region regions[KERNEL_MAX_REGIONS];
	u32 nr_public;
	u32 nr_regions;

	/* The holes in text and rodata; unless CODE_ONLY, the last is ro_after_init. */
	struct vp_range withheld[2];
	u32 nr_withheld;
	u64 btf_start, btf_end; /* or 0 */

	struct ksyms_elf symbols;
	struct elf_synth_note build_id;
	struct elf_synth_note vmcoreinfo;
};

extern struct kernel_map kernel_map;

int regions_init(void);
void regions_exit(void);

/* The address of a kernel symbol, or 0 after logging that it is missing. */
unsigned long kernel_symbol_address(const char *name);

bool in_kernel_image(u64 address);

/* The GNU build ID among these ELF notes, or NULL. */
const u8 *find_build_id(struct vp_range notes, u32 *size);

#endif
