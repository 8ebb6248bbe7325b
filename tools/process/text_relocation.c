// SPDX-License-Identifier: GPL-2.0-only
/* Addresses that the loader writes into code not built to be shared. */
#include "process/inspection.h"
#include "util/util.h"

#ifndef SHT_RELR
#define SHT_RELR 19
#endif

struct replay {
	struct inspection *inspection;
	const struct image *image;
	struct object *object;
	struct elf_symtab symtab;
};

struct slot {
	u64 place;
	u32 size;
	u64 addend; /* all that is added to the symbol's address */
};

static void fill(const struct replay *replay, const struct slot *slot,
		 u64 address, enum checked checked, const char *detail)
{
	object_patch_number(
		replay->object, slot->place, address + slot->addend, slot->size,
		(struct cause){ MECH_TEXT_RELOCATION, checked, detail });
}

static bool holds(const struct replay *replay, const struct slot *slot,
		  u64 address)
{
	u64 value = address + slot->addend;

	return !memcmp(object_live(replay->object, slot->place, slot->size),
		       &value, slot->size);
}

/* Only running its resolver would tell: at best, it leads into the same code. */
static void leave_unconfirmed(const struct replay *replay,
			      const struct slot *slot,
			      const struct image *definer)
{
	const u8 *live = object_live(replay->object, slot->place, slot->size);
	u64 value = slot->size == sizeof(u64) ? get64(live) :
						(u64)(s32)get32(live);
	const struct part *target =
		part_at(replay->inspection->layout, value - slot->addend);

	if (target && (target->image == definer ? target->code :
		       definer ? target->image->kind == IMAGE_VDSO :
				 target->image->kind == IMAGE_LOST))
		object_patch(replay->object, slot->place, live, slot->size,
			     (struct cause){
				     MECH_UNEXPLAINED, UNCONFIRMED,
				     definer ?
					     "relocated to an IFUNC's choice" :
					     "relocated into a lost file" });
}

/* An undefined function with an address is a program's PLT entry, which counts. */
static const Elf64_Sym *next_definition(const struct elf_symtab *symtab,
					const char *name, size_t *next)
{
	while (*next < symtab->count) {
		const Elf64_Sym *symbol = &symtab->symbols[(*next)++];

		if ((symbol->st_shndx || symbol->st_value) &&
		    ELF64_ST_BIND(symbol->st_info) != STB_LOCAL &&
		    !strcmp(elf_symbol_name(symtab, symbol), name))
			return symbol;
	}
	return NULL;
}

static u64 address_in(const struct image *image, const Elf64_Sym *symbol)
{
	return symbol->st_value +
	       (symbol->st_shndx == SHN_ABS ? 0 : image->bias);
}

static bool is_ifunc(const Elf64_Sym *symbol)
{
	return ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC;
}

/* Returns whether @definer defines @name at all. */
static bool try_definer(const struct replay *replay, const struct slot *slot,
			const struct image *definer, const char *name)
{
	struct elf_symtab symtab = elf_symtab(definer->file->elf, SHT_DYNSYM);
	const Elf64_Sym *symbol;
	bool any = false;

	for (size_t next = 0; (symbol = next_definition(&symtab, name, &next));
	     any = true)
		if (is_ifunc(symbol))
			leave_unconfirmed(replay, slot, definer);
		else if (holds(replay, slot, address_in(definer, symbol)))
			fill(replay, slot, address_in(definer, symbol), BY_FORM,
			     verdict_text(replay->inspection->verdict,
					  "%s in %s", name, definer->name));
	return any;
}

/*
 * The loader's search order is its own secret, so any loaded definition will do.
 * That includes a program's copy of a library's variable.
 */
static void relocate_by_name(const struct replay *replay,
			     const struct slot *slot, const Elf64_Sym *symbol)
{
	const char *name = elf_symbol_name(&replay->symtab, symbol);
	bool defined = false;

	vec_for_each(image, &replay->inspection->layout->images)
		if ((*image)->loaded)
			defined |= try_definer(replay, slot, *image, name);
	if (ELF64_ST_BIND(symbol->st_info) == STB_WEAK && !symbol->st_shndx &&
	    holds(replay, slot, 0))
		fill(replay, slot, 0, BY_FORM, "a weak symbol, undefined");
	else if (!defined)
		leave_unconfirmed(replay, slot, NULL);
}

/* A loader keeps code writable until it has filled every slot. */
static bool is_yet_to_be_filled(const struct replay *replay,
				const struct slot *slot)
{
	const struct mapping *mapping =
		mapping_at(&replay->inspection->maps, slot->place);

	return mapping && mapping->writable &&
	       !memcmp(object_live(replay->object, slot->place, slot->size),
		       object_disk(replay->object, slot->place, slot->size),
		       slot->size);
}

static void relocate_by_bias(const struct replay *replay,
			     const struct slot *slot)
{
	if (!is_yet_to_be_filled(replay, slot))
		fill(replay, slot, replay->image->bias, BY_STATE,
		     "the load address");
}

static void relocate(const struct replay *replay, const Elf64_Rela *entry,
		     const struct relocation_kind *kind)
{
	u64 place = entry->r_offset + replay->image->bias;
	struct slot slot = { place, kind->size,
			     entry->r_addend - (kind->from_place ? place : 0) };
	size_t index = ELF64_R_SYM(entry->r_info);

	if (!object_area(replay->object, place, kind->size))
		return;
	if (kind->by_resolver)
		leave_unconfirmed(replay,
				  &(struct slot){ place, kind->size, 0 },
				  replay->image);
	else if (kind->from_base || !index)
		relocate_by_bias(replay, &slot);
	else if (index < replay->symtab.count)
		relocate_by_name(replay, &slot, &replay->symtab.symbols[index]);
}

static void replay_table(const struct replay *replay, Elf_Scn *section)
{
	size_t count;
	const Elf64_Rela *entries =
		elf_entries(section, sizeof(*entries), &count);

	for (size_t i = 0; i < count; i++)
		for (const struct relocation_kind *kind =
			     replay->inspection->process->arch->relocations;
		     kind->size; kind++)
			if (kind->type == ELF64_R_TYPE(entries[i].r_info))
				relocate(replay, &entries[i], kind);
}

static void relocate_in_place(const struct replay *replay, u64 place)
{
	const u8 *addend = object_disk(replay->object, place, sizeof(u64));

	if (addend)
		relocate_by_bias(replay, &(struct slot){ place, sizeof(u64),
							 get64(addend) });
}

/* An even entry is an address; an odd one, a bitmap of the 63 words that follow. */
static void replay_packed_table(const struct replay *replay, Elf_Scn *section)
{
	const int bits = 63;
	size_t count;
	const u64 *entries = elf_entries(section, sizeof(*entries), &count);
	u64 place = 0;

	for (size_t i = 0; i < count; i++) {
		if (!(entries[i] & 1)) {
			place = entries[i] + replay->image->bias;
			relocate_in_place(replay, place);
			continue;
		}
		for (int bit = 1; bit <= bits; bit++) {
			place += sizeof(u64);
			if (entries[i] >> bit & 1)
				relocate_in_place(replay, place);
		}
	}
}

void replay_text_relocations(struct inspection *inspection,
			     const struct image *image, struct object *object)
{
	Elf *elf = image->file->elf;
	struct replay replay = { inspection, image, object,
				 elf_symtab(elf, SHT_DYNSYM) };

	for (struct elf_section section = {}; elf_next_section(elf, &section);)
		if (!(section.header.sh_flags & SHF_ALLOC))
			continue;
		else if (section.header.sh_type == SHT_RELA)
			replay_table(&replay, section.scn);
		else if (section.header.sh_type == SHT_RELR)
			replay_packed_table(&replay, section.scn);
}
