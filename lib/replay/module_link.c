// SPDX-License-Identifier: GPL-2.0-only
#include "replay/link.h"
#include "replay/module_image.h"
#include "replay/votes.h"

#define PAGE 4096

/* One entry of a relocation section, for a place that stays loaded. */
struct link {
	const Elf64_Rela *rela;
	const Elf64_Sym *symbol;
	const struct module_section *section; /* of the place */
	const struct module_section *home; /* of the symbol, or NULL */
	u64 place;
	bool is_idle; /* a live patch's, which the kernel need not have made */
};

typedef int link_visitor(struct check *check, struct module_image *image,
			 const struct link *link, void *data);

static int visit_section(struct check *check, struct module_image *image,
			 const struct module_section *rela, link_visitor *visit,
			 void *data)
{
	struct link link = { .section = relocated_section(image, rela) };
	const Elf64_Rela *entries;
	size_t count;

	if (!link.section || link.section->group >= VP_NR_GROUPS)
		return 0;
	link.is_idle =
		!links_are_in_force(check, image->object, rela->elf.name);
	entries = elf_entries(rela->elf.scn, sizeof(*entries), &count);
	for (size_t i = 0; i < count; i++) {
		link.rela = &entries[i];
		if (ELF64_R_SYM(link.rela->r_info) >= image->symtab.count ||
		    link.rela->r_offset >= link.section->elf.header.sh_size)
			return fail("its section %s is damaged",
				    rela->elf.name);
		link.symbol =
			&image->symtab.symbols[ELF64_R_SYM(link.rela->r_info)];
		link.home = section_of(image, link.symbol);
		link.place = section_address(image, link.section) +
			     link.rela->r_offset;
		if (visit(check, image, &link, data))
			return -1;
	}
	return 0;
}

static int visit_links(struct check *check, struct module_image *image,
		       link_visitor *visit, void *data)
{
	vec_for_each(section, &image->sections)
		if (visit_section(check, image, section, visit, data))
			return -1;
	return 0;
}

/*
 * What stays can point into the freed init sections, whose addresses the kernel
 * forgets. The live pointers vote on them. In a sorted table another entry may
 * now stand at the place, so those count only when nothing else does.
 */
static int vote_on_init_base(struct check *check, struct module_image *image,
			     const struct link *link, void *box)
{
	const u8 *live = object_live(image->object, link->place, sizeof(u32));
	u8 bytes[sizeof(u64)] = {};
	u64 value, base;

	if (!link->home || !is_init_group(link->home->group) || !live)
		return 0;
	memcpy(bytes, live,
	       object_live(image->object, link->place, sizeof(bytes)) ?
		       sizeof(bytes) :
		       sizeof(u32));
	if (is_sorted_at_load(link->section->elf.name) ||
	    !check->arch->relocated_value(ELF64_R_TYPE(link->rela->r_info),
					  link->place, bytes, &value))
		return 0;
	base = value - link->rela->r_addend - link->symbol->st_value -
	       link->home->offset;
	if (check->arch->relocated_page_offset)
		base = align_up(base, PAGE);
	if (base % PAGE == 0)
		vote(box, link->home->group, base, 1);
	return 0;
}

/* For init code that only sorted tables mention: their lowest stray is its page. */
static int find_lowest_stray(struct check *check, struct module_image *image,
			     const struct link *link, void *data)
{
	const struct vp_range *text = &image->object->module->groups[VP_TEXT];
	const u8 *live = object_live(image->object, link->place, sizeof(u64));
	u64 value, *lowest = data;

	if (live && is_sorted_at_load(link->section->elf.name) &&
	    check->arch->relocated_value(ELF64_R_TYPE(link->rela->r_info),
					 link->place, live, &value) &&
	    !in_span(value, text->start, text->size + 1))
		*lowest = min_u64(*lowest, value & -PAGE);
	return 0;
}

static u64 known_init_text(const struct module_image *image)
{
	for (size_t i = 0;
	     image->object->module->init && i < image->symtab.count; i++) {
		const Elf64_Sym *symbol = &image->symtab.symbols[i];
		const struct module_section *home = section_of(image, symbol);

		if (home && home->group == GROUP_INIT_TEXT &&
		    !strcmp(elf_symbol_name(&image->symtab, symbol),
			    "init_module"))
			return image->object->module->init - symbol->st_value -
			       home->offset;
	}
	return 0;
}

static int find_init_bases(struct check *check, struct module_image *image)
{
	u64 *text = &image->bases[GROUP_INIT_TEXT],
	    known = known_init_text(image);
	ballot_box box = {};
	int result = visit_links(check, image, vote_on_init_base, &box);

	count_votes(&box);
	for (int group = GROUP_INIT_TEXT; group <= GROUP_INIT_DATA; group++)
		vote_result(&box, group, &image->bases[group]);
	vec_free(&box);
	image->object->guessed_addresses = !known;
	*text = known ?: *text;
	if (result || *text || !image->sizes[GROUP_INIT_TEXT])
		return result;
	*text = UINT64_MAX;
	return visit_links(check, image, find_lowest_stray, text);
}

struct section_election {
	const struct module_section *section;
	ballot_box page_offsets, addresses;
	u64 page_offset; /* of the section, once elected */
};

static int vote_on_section(struct check *check, struct module_image *image,
			   const struct link *link, void *data)
{
	const struct arch *arch = check->arch;
	struct section_election *election = data;
	u64 inside = link->symbol->st_value + link->rela->r_addend, value;
	u32 type = ELF64_R_TYPE(link->rela->r_info);
	u8 live[sizeof(u64)];

	(void)image;
	if (link->home != election->section ||
	    link->section->group != VP_TEXT ||
	    !live_read(check->live, link->place, live, sizeof(live)))
		return 0;
	if (arch->relocated_value(type, link->place, live, &value))
		vote(&election->addresses, 0,
		     value - inside +
			     (arch->relocated_page_offset ?
				      (election->page_offset + inside) % PAGE :
				      0),
		     1);
	else if (arch->relocated_page_offset &&
		 arch->relocated_page_offset(type, live, &value))
		vote(&election->page_offsets, 0, (value - inside) % PAGE, 1);
	return 0;
}

/* Pages tell the address only once the offset in them is known, so there are two rounds. */
u64 elect_section_address(struct check *check, struct module_image *image,
			  const struct module_section *section)
{
	struct section_election election = { .section = section };
	u64 address = 0;

	for (int round = 0; round < 2; round++) {
		visit_links(check, image, vote_on_section, &election);
		election.page_offset = elect(&election.page_offsets, 0);
		address = elect(&election.addresses, 0);
	}
	return address;
}

static bool resolve(struct check *check, const struct module_image *image,
		    const struct link *link, u64 *address)
{
	const char *name = elf_symbol_name(&image->symtab, link->symbol);

	*address = link->symbol->st_value;
	if (link->home)
		*address += section_address(image, link->home);
	else if (link->symbol->st_shndx == SHN_LIVEPATCH)
		return find_livepatch_symbol(check, name, address);
	else if (link->symbol->st_shndx == SHN_UNDEF && *name)
		return find_export(check, name, address) ||
		       ELF64_ST_BIND(link->symbol->st_info) == STB_WEAK;
	return true;
}

static int apply_link(struct check *check, struct module_image *image,
		      const struct link *link, void *unused)
{
	int group = link->home ? link->home->group : GROUP_NONE;
	bool guessed = group == GROUP_INIT_TEXT ?
			       image->object->guessed_addresses :
			       is_init_group(group) || group == GROUP_TAGS;
	struct relocation relocation = {
		.type = ELF64_R_TYPE(link->rela->r_info),
		.place = link->place,
		.cause = { MECH_RELOCATION, guessed ? BY_FORM : BY_STATE,
			   is_init_group(group) ?
				   "into its freed init sections" :
				   "module linking" },
	};
	bool is_resolved = resolve(check, image, link, &relocation.value);

	(void)unused;
	relocation.value += link->rela->r_addend;
	if (link->is_idle &&
	    !follow_idle_link(check, image->object, is_resolved, &relocation))
		return 0;
	if (!link->is_idle && !is_resolved)
		return fail("nothing exports %s, which it uses",
			    elf_symbol_name(&image->symtab, link->symbol));
	return check->arch->relocate(check, image, &relocation);
}

bool can_link_module(struct check *check, const struct module_image *image)
{
	for (size_t i = 1; i < image->symtab.count; i++) {
		const Elf64_Sym *symbol = &image->symtab.symbols[i];

		if (symbol->st_shndx == SHN_LIVEPATCH ||
		    (symbol->st_shndx == SHN_UNDEF &&
		     !is_exported(check,
				  elf_symbol_name(&image->symtab, symbol))))
			return false;
	}
	return true;
}

int link_module(struct check *check, struct module_image *image)
{
	return find_init_bases(check, image) ?:
		       visit_links(check, image, apply_link, NULL);
}
