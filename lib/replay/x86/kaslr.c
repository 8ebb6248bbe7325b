// SPDX-License-Identifier: GPL-2.0-only
/*
 * Replays parse_elf() and handle_relocations() of arch/x86/boot/compressed/misc.c. The
 * stub at the start of a vmlinuz unpacks the kernel, and adds KASLR's slide to every
 * absolute address in it.
 */
#include "replay/x86/x86.h"

#define KERNEL_MAP 0xffffffff80000000
#define PAGE 4096

enum slide_kind {
	ADD_32,
	SUBTRACT_32,
	ADD_64
};

static void slide(struct check *check, u64 linked_place, enum slide_kind kind)
{
	u64 by = check->verdict->slide, place = linked_place + by;
	u32 size = kind == ADD_64 ? sizeof(u64) : sizeof(u32);
	const u8 *old = in_span(place, check->text.start, check->text.size) ==
					model_of(check)->slides_code ?
				object_bytes(check->kernel, place, size) :
				NULL;

	if (old && !object_skips(check->kernel, place))
		object_patch_number(check->kernel, place,
				    get_number(old, size) +
					    (kind == SUBTRACT_32 ? -by : by),
				    size,
				    (struct cause){ MECH_RELOCATION, BY_STATE,
						    "KASLR" });
}

/*
 * A vmlinuz has two or three lists of places, each begun by a zero: 64-bit addresses,
 * distances to per-CPU offsets (up to Linux 6.14), and 32-bit addresses.
 */
static int apply_list(struct check *check, const struct blob *list)
{
	size_t count = list->size / sizeof(s32), lists = 0, current = 0;
	const s32 *entries = (const s32 *)list->bytes;

	for (size_t i = 0; i < count; i++)
		lists += !entries[i];
	if (list->size % sizeof(s32) || entries[0] || lists < 2 || lists > 3)
		return unknown_table("of KASLR relocations");
	for (size_t i = 0; i < count; i++) {
		if (i + SITES_AHEAD < count && model_of(check)->slides_code &&
		    !check->kernel->skipped.count)
			object_prefetch(check->kernel,
					entries[i + SITES_AHEAD] +
						check->verdict->slide);
		if (!entries[i])
			current++;
		else
			slide(check, (s64)entries[i],
			      current == 1     ? ADD_64 :
			      current == lists ? ADD_32 :
						 SUBTRACT_32);
	}
	return 0;
}

/* Symbols of the image move; per-CPU offsets and other small constants stay. */
static void apply_rela(struct check *check, const Elf64_Rela *rela,
		       const Elf64_Sym *symbol)
{
	bool moves = symbol->st_value >= KERNEL_MAP;

	switch (ELF64_R_TYPE(rela->r_info)) {
	case R_X86_64_64:
		if (moves)
			slide(check, rela->r_offset, ADD_64);
		break;
	case R_X86_64_32:
	case R_X86_64_32S:
		if (moves)
			slide(check, rela->r_offset, ADD_32);
		break;
	case R_X86_64_PC32:
	case R_X86_64_PLT32:
		if (!moves && symbol->st_shndx != SHN_UNDEF)
			slide(check, rela->r_offset, SUBTRACT_32);
		break;
	}
}

static bool relocates_image(Elf *elf, const struct elf_section *section,
			    GElf_Shdr *target)
{
	return section->header.sh_type == SHT_RELA &&
	       gelf_getshdr(elf_getscn(elf, section->header.sh_info), target) &&
	       target->sh_flags & SHF_ALLOC && target->sh_type != SHT_NOTE;
}

/*
 * A vmlinux has no such lists, but may have the relocations that they were made from.
 * Returns false if not: newer builds strip most of them, and the rest are of no use.
 */
static bool apply_relas(struct check *check)
{
	Elf *elf = check->file->elf;
	struct elf_symtab symtab = elf_symtab(elf, SHT_SYMTAB);
	struct elf_section section = {};
	bool complete = false;
	GElf_Shdr target;

	while (elf_next_section(elf, &section))
		complete |= !strcmp(section.name, ".rela.text") && symtab.count;
	for (section.scn = NULL; complete && elf_next_section(elf, &section);) {
		size_t count = 0;
		const Elf64_Rela *relas =
			relocates_image(elf, &section, &target) ?
				elf_entries(section.scn, sizeof(*relas),
					    &count) :
				NULL;

		for (size_t i = 0; i < count; i++)
			if (ELF64_R_SYM(relas[i].r_info) < symtab.count)
				apply_rela(check, &relas[i],
					   &symtab.symbols[ELF64_R_SYM(
						   relas[i].r_info)]);
	}
	return complete;
}

/*
 * The stub unpacks the ELF file where the kernel will run, then moves each segment
 * down into place. The rest of a segment's last page keeps that file's bytes.
 */
static void keep_leftovers(struct check *check)
{
	const struct blob *file = &check->file->blob;
	struct object *kernel = check->kernel;

	vec_for_each(area, &kernel->areas) {
		u64 offset = area->start - check->live->kernel.text;
		bool in_file = false;

		vec_for_each(piece, &check->file->pieces)
			in_file |= in_span(offset, piece->start, piece->size);
		if (!in_file && fits(offset, area->size, file->size) &&
		    memcmp(area_live(area), area->expected, area->size) != 0)
			object_patch(
				kernel, area->start, file->bytes + offset,
				area->size,
				(struct cause){ MECH_BOOT_LEFTOVER, BY_STATE,
						"bytes of the unpacked file" });
	}
}

static int slide_part(struct check *check, bool code)
{
	model_of(check)->slides_code = code;
	if (!check->verdict->slide)
		return 0;
	if (check->kaslr_list->size >= sizeof(s32))
		return apply_list(check, check->kaslr_list);
	check->unrelocated = !apply_relas(check);
	return 0;
}

int x86_slide_data(struct check *check)
{
	if (!check->file->elf)
		return fail("it is for another architecture");
	keep_leftovers(check);
	return slide_part(check, false);
}

int x86_slide_code(struct check *check)
{
	return slide_part(check, true);
}

/*
 * Whether it is a virtual or physical address in the image. The base of an array can lie
 * a little outside, once the compiler has folded an index into it.
 */
static bool could_be_address(const struct check *check, u32 value)
{
	const u32 margin = 16 << 20;
	u32 start = check->live->kernel.text - check->verdict->slide;
	u32 size = kernel_symbol(check, "_end") - check->live->kernel.text;

	return (((value - start + margin) & INT32_MAX)) < size + 2 * margin;
}

/*
 * Whether it is the distance to a per-CPU offset. That counts from the end of the
 * instruction, which we do not know, so the test leaves some room.
 */
static bool could_be_percpu(const struct check *check, u64 place, u32 value)
{
	u64 offset = place - check->verdict->slide + sizeof(s32) + (s32)value;

	return kernel_symbol(check, "__per_cpu_end") < KERNEL_MAP &&
	       offset + PAGE < kernel_symbol(check, "__per_cpu_end") + 2 * PAGE;
}

/*
 * A slide is a multiple of 2 MiB, so the first byte that it changes is the third or the
 * fourth of an address.
 */
bool x86_infer_relocation(struct check *check, struct object *object,
			  u64 address)
{
	u32 by = check->verdict->slide;

	for (u64 place = address - 2;
	     check->unrelocated && object == check->kernel &&
	     place >= address - 3;
	     place--) {
		const u8 *live = object_live(object, place, sizeof(u32));
		u32 old =
			live ? get32(object_bytes(object, place, sizeof(u32))) :
			       0;

		if (live && ((get32(live) == old + by &&
			      could_be_address(check, old)) ||
			     (get32(live) == old - by &&
			      could_be_percpu(check, place, old)))) {
			object_patch(object, place, live, sizeof(u32),
				     (struct cause){ MECH_RELOCATION, BY_FORM,
						     "KASLR, inferred" });
			return true;
		}
	}
	return false;
}
