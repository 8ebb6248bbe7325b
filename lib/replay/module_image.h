/* SPDX-License-Identifier: GPL-2.0-only */
/* Repeats the kernel's loading of a .ko file: layout, then linking. */
#ifndef REPLAY_MODULE_IMAGE_H
#define REPLAY_MODULE_IMAGE_H

#include "image/search.h"
#include "replay/check.h"

/* Where a section goes: an enum vp_group, or one of these. */
enum {
	GROUP_INIT_TEXT = VP_NR_GROUPS,
	GROUP_INIT_RODATA,
	GROUP_INIT_DATA,
	GROUP_PERCPU,
	GROUP_TAGS, /* of memory profiling, if the kernel keeps them apart */
	NR_MODULE_GROUPS,
	GROUP_NONE = NR_MODULE_GROUPS,
};

struct module_section {
	struct elf_section elf;
	int group;
	u64 offset; /* within the group */
};

struct module_image {
	struct object *object;
	struct module_file file;
	struct elf_symtab symtab;
	VEC(struct module_section) sections; /* by their number in the file */
	u64 bases[NR_MODULE_GROUPS];
	u64 sizes[NR_MODULE_GROUPS];
	const struct module_section *tags; /* the section in GROUP_TAGS */
	size_t stubs_used; /* arm64: entries of its PLT */
	u64 last_stub_target;
};

/* Fills the object from @image->file, with its areas, and adds its exports. */
int lay_out_module(struct check *check, struct module_image *image);
/* Whether all that it links to is laid out. */
bool can_link_module(struct check *check, const struct module_image *image);
/* Call once that is so, or every module is laid out. */
int link_module(struct check *check, struct module_image *image);
/* Where most of the live code that refers to a section says that it is, or 0. */
u64 elect_section_address(struct check *check, struct module_image *image,
			  const struct module_section *section);
void module_image_free(struct module_image *image);

bool is_freed_after_init(const struct check *check, const char *section);
struct module_section *module_section_named(const struct module_image *image,
					    const char *name);
/* The section that holds a symbol, or NULL. */
const struct module_section *section_of(const struct module_image *image,
					const Elf64_Sym *symbol);
/* The section that a relocation section applies to, or NULL if it is none. */
struct module_section *relocated_section(const struct module_image *image,
					 const struct module_section *rela);

static inline u64 section_address(const struct module_image *image,
				  const struct module_section *section)
{
	return image->bases[section->group] + section->offset;
}

static inline bool is_init_group(int group)
{
	return group >= GROUP_INIT_TEXT && group <= GROUP_INIT_DATA;
}

#endif
