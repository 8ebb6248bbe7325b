// SPDX-License-Identifier: GPL-2.0-only
/*
 * Replays module_frob_arch_sections(), module_emit_plt_entry() and
 * module_emit_veneer_for_adrp() of arch/arm64/kernel/module-plts.c.
 */
#include "replay/arm64/arm64.h"

#define STUB_REGISTER 16
#define BRANCH_TO_X16 0xd61f0200
#define CACHE_LINE 64

struct relas {
	const struct module_image *image;
	Elf64_Rela *entries;
	size_t count;
	u32 section; /* the one that they apply to */
};

static bool leaves_section(const struct relas *relas, size_t index)
{
	const Elf64_Rela *rela = &relas->entries[index];
	u32 type = ELF64_R_TYPE(rela->r_info),
	    symbol = ELF64_R_SYM(rela->r_info);

	return (type == R_AARCH64_JUMP26 || type == R_AARCH64_CALL26) &&
	       symbol < relas->image->symtab.count &&
	       relas->image->symtab.symbols[symbol].st_shndx != relas->section;
}

static int by_target(const void *left, const void *right)
{
	const Elf64_Rela *a = left, *b = right;

	return compare_u64(ELF64_R_TYPE(a->r_info), ELF64_R_TYPE(b->r_info)) ?:
		       compare_u64(a->r_info, b->r_info)		     ?:
		       (a->r_addend > b->r_addend) -
			       (a->r_addend < b->r_addend);
}

/*
 * Stubs are handed out in the order of the relocations, so that order must be the
 * kernel's. It swaps the branches that leave the section to the front, working inwards
 * from both ends, and sorts those by target.
 */
static void reorder(const struct relas *relas)
{
	size_t front = 0, back = relas->count - 1;

	while (front < back) {
		Elf64_Rela displaced = relas->entries[front];

		if (leaves_section(relas, front)) {
			front++;
		} else if (leaves_section(relas, back)) {
			relas->entries[front] = relas->entries[back];
			relas->entries[back] = displaced;
		} else {
			back--;
		}
	}
	qsort(relas->entries, front, sizeof(*relas->entries), by_target);
}

/*
 * A large enough alignment of its section keeps an ADRP off the end of a page. This
 * raises the alignment, unless more than a page would be needed.
 */
static bool adrp_may_need_stub(const Elf64_Rela *rela, GElf_Shdr *section)
{
	u64 alignment = 2ULL
			<< __builtin_ctzll(~(rela->r_offset | 7) | A64_PAGE);

	if (alignment <= A64_PAGE)
		section->sh_addralign =
			max_u64(section->sh_addralign, alignment);
	return alignment > A64_PAGE;
}

static size_t count_stubs(const struct relas *relas, GElf_Shdr *section,
			  bool avoid_adrp)
{
	size_t count = 0;

	for (size_t i = 0; i < relas->count; i++) {
		const Elf64_Rela *rela = &relas->entries[i];
		u32 type = ELF64_R_TYPE(rela->r_info);

		if (leaves_section(relas, i))
			count += rela->r_addend || !i ||
				 by_target(rela, rela - 1);
		else if (avoid_adrp && (type == R_AARCH64_ADR_PREL_PG_HI21 ||
					type == R_AARCH64_ADR_PREL_PG_HI21_NC))
			count += adrp_may_need_stub(rela, section);
	}
	/* A stub begins with an ADRP too, so one stub in each page may be passed over. */
	return count + (avoid_adrp ? (count + A64_PAGE / STUB_SIZE - 1) /
					     (A64_PAGE / STUB_SIZE) :
				     0);
}

static void reserve(struct module_image *image, const char *name, size_t stubs,
		    u64 alignment)
{
	struct module_section *section = module_section_named(image, name);

	if (!section)
		return;
	section->elf.header.sh_type = SHT_NOBITS;
	section->elf.header.sh_flags = SHF_ALLOC | SHF_EXECINSTR;
	section->elf.header.sh_addralign = alignment;
	section->elf.header.sh_size = stubs * STUB_SIZE;
}

void arm64_size_module(struct check *check, struct module_image *image,
		       bool avoid_adrp)
{
	size_t stubs[2] = {},
	       tracers = 1 + !!kernel_symbol(check, "ftrace_regs_caller");

	vec_for_each(section, &image->sections) {
		struct module_section *target =
			relocated_section(image, section);
		struct relas relas = { .image = image,
				       .section = section->elf.header.sh_info };

		if (!target || !(target->elf.header.sh_flags & SHF_EXECINSTR))
			continue;
		relas.entries = (Elf64_Rela *)elf_entries(
			section->elf.scn, sizeof(Elf64_Rela), &relas.count);
		if (relas.count)
			reorder(&relas);
		stubs[is_freed_after_init(check, target->elf.name)] +=
			count_stubs(&relas, &target->elf.header, avoid_adrp);
	}
	reserve(image, ".plt", stubs[false] + 1, CACHE_LINE);
	reserve(image, ".init.plt", stubs[true] + 1, CACHE_LINE);
	reserve(image, ".text.ftrace_trampoline", tracers, A64_SIZE);
	reserve(image, ".init.text.ftrace_trampoline", tracers, A64_SIZE);
}

static void write_stub(struct object *object, u64 stub, u64 target, u32 reg,
		       u32 last, const char *detail)
{
	u32 code[] = { a64_with_adrp_target(A64_ADRP | reg, stub, target),
		       a64_with_field(A64_ADD | reg << 5 | reg, 10, 12, target),
		       last };

	object_patch(object, stub, code, sizeof(code),
		     (struct cause){ MECH_PLT, BY_STATE, detail });
}

void arm64_write_stub(struct object *object, u64 stub, u64 target,
		      const char *detail)
{
	write_stub(object, stub, target, STUB_REGISTER, BRANCH_TO_X16, detail);
}

static u64 next_stub(const struct module_image *image,
		     const struct section *plt, bool avoid_adrp)
{
	u64 stub = plt->start + image->stubs_used * STUB_SIZE;

	return stub + (avoid_adrp && is_risky_for_adrp(stub) ? STUB_SIZE : 0);
}

/*
 * The kernel writes a new stub before it checks whether the previous one has the same
 * target. So an unused copy can follow the last stub.
 */
u64 arm64_far_branch(struct check *check, struct module_image *image,
		     u64 target, bool avoid_adrp)
{
	const struct section *plt = object_section(image->object, ".plt");
	u64 stub = plt ? next_stub(image, plt, avoid_adrp) : 0;

	if (!plt || !fits(stub - plt->start, STUB_SIZE, plt->size))
		return 0;
	arm64_write_stub(image->object, stub, target,
			 address_name(check->verdict, target));
	if (image->stubs_used && target == image->last_stub_target)
		return plt->start + (image->stubs_used - 1) * STUB_SIZE;
	image->stubs_used = (stub - plt->start) / STUB_SIZE + 1;
	image->last_stub_target = target;
	return stub;
}

u64 arm64_adrp_veneer(struct module_image *image, u64 place, u64 page)
{
	const struct section *plt = object_section(image->object, ".plt");
	u64 stub = plt ? next_stub(image, plt, true) : 0;

	if (!plt || !fits(stub - plt->start, STUB_SIZE, plt->size))
		return 0;
	write_stub(image->object, stub, page,
		   get32(object_bytes(image->object, place, A64_SIZE)) &
			   A64_REGISTER_MASK,
		   a64_branch(A64_B, stub + STUB_SIZE - A64_SIZE,
			      place + A64_SIZE),
		   "erratum 843419");
	image->stubs_used = (stub - plt->start) / STUB_SIZE + 1;
	image->last_stub_target = 0;
	return stub;
}
