// SPDX-License-Identifier: GPL-2.0-only
#include "replay/link.h"
#include "replay/module_image.h"
#include "util/util.h"

#define LARGEST_PAGE (64 << 10)
#define MAX_GROUP_BYTES (1ULL << 30)

static bool is_sealed_after_init(const struct check *check, const char *name)
{
	if (!strcmp(name, ".static_call_sites"))
		return kernel_symbol(check, "module_mark_ro_after_init");
	return !strcmp(name, ".data..ro_after_init") ||
	       !strcmp(name, "__jump_table");
}

/* A kernel that cannot unload modules frees their exit code with the init code. */
bool is_freed_after_init(const struct check *check, const char *name)
{
	return starts_with(name, ".init") ||
	       (starts_with(name, ".exit") &&
		!kernel_symbol(check, "try_module_get"));
}

static int group_of(const struct check *check,
		    const struct elf_section *section)
{
	bool init = is_freed_after_init(check, section->name);
	u64 flags = section->header.sh_flags;

	if (!(flags & SHF_ALLOC) || !strcmp(section->name, ".modinfo") ||
	    starts_with(section->name, "__version"))
		return GROUP_NONE;
	if (!strcmp(section->name, ".data..percpu"))
		return GROUP_PERCPU;
	if (flags & SHF_EXECINSTR)
		return init ? GROUP_INIT_TEXT : VP_TEXT;
	if (!(flags & SHF_WRITE))
		return init ? GROUP_INIT_RODATA : VP_RODATA;
	if (is_sealed_after_init(check, section->name))
		return VP_RO_AFTER_INIT;
	return init ? GROUP_INIT_DATA : VP_DATA;
}

static int place_sections(const struct check *check, struct module_image *image)
{
	memset(image->sizes, 0, sizeof(image->sizes));
	vec_for_each(section, &image->sections) {
		const GElf_Shdr *header = &section->elf.header;
		u64 *size;

		section->group = section == image->tags ?
					 GROUP_TAGS :
					 group_of(check, &section->elf);
		if (section->group == GROUP_NONE)
			continue;
		size = &image->sizes[section->group];
		section->offset = align_up(*size, header->sh_addralign ?: 1);
		if (section->offset < *size ||
		    !fits(section->offset, header->sh_size, MAX_GROUP_BYTES) ||
		    (header->sh_type != SHT_NOBITS &&
		     !fits(header->sh_offset, header->sh_size,
			   image->file.blob.size)))
			return fail("its section %s is damaged",
				    section->elf.name);
		*size = section->offset + header->sh_size;
	}
	return 0;
}

/* The data group also holds the symbol table, so its size tells nothing. */
static int check_sizes(const struct module_image *image)
{
	const struct vp_module *module = image->object->module;

	for (int group = 0; group < VP_NR_GROUPS; group++) {
		u64 spare = module->groups[group].size - image->sizes[group];

		if (module->groups[group].size < image->sizes[group] ||
		    (group != VP_DATA && spare >= LARGEST_PAGE))
			return fail(
				"the kernel laid it out in a way that this program does not know");
	}
	return 0;
}

static void take_live_bases(struct module_image *image)
{
	const struct vp_module *module = image->object->module;

	for (int group = 0; group < VP_NR_GROUPS; group++)
		image->bases[group] = module->groups[group].start;
	image->bases[GROUP_PERCPU] = module->percpu;
}

/*
 * With memory profiling on, a module's allocation tags outlive it in an area of the
 * kernel's, and its later variables move up. The live code shows if that was so.
 */
static int move_tags(struct check *check, struct module_image *image)
{
	const struct module_section *tags =
		module_section_named(image, ".codetag.alloc_tags");
	const struct module_section *witness = tags;
	u64 address = 0;

	if (!tags || tags->group != VP_DATA || !tags->elf.header.sh_size)
		return 0;
	for (; witness <= vec_last(&image->sections); witness++)
		if (witness->group == VP_DATA &&
		    (address = elect_section_address(check, image, witness)))
			break;
	if (!address || address == section_address(image, witness))
		return 0;
	if (witness == tags && (!check->arch->is_module_space(check, address) ||
				extent_at(check->verdict, address)))
		return 0;
	image->tags = tags;
	image->bases[GROUP_TAGS] = witness == tags ? address : 0;
	return place_sections(check, image);
}

static void copy_sections(const struct module_image *image)
{
	struct object *object = image->object;
	u8 *memory[VP_NR_GROUPS];

	for (int group = 0; group < VP_NR_GROUPS; group++)
		memory[group] =
			object_add_zeros(object, image->bases[group],
					 object->module->groups[group].size);
	vec_for_each(section, &image->sections) {
		const GElf_Shdr *header = &section->elf.header;

		if (section->group >= VP_NR_GROUPS)
			continue;
		object_add_section(object, section->elf.name,
				   section_address(image, section),
				   header->sh_size);
		if (header->sh_type != SHT_NOBITS)
			memcpy(memory[section->group] + section->offset,
			       image->file.blob.bytes + header->sh_offset,
			       header->sh_size);
	}
}

static void add_symbols(const struct module_image *image)
{
	for (size_t i = 0; i < image->symtab.count; i++) {
		const Elf64_Sym *symbol = &image->symtab.symbols[i];
		const struct module_section *section =
			section_of(image, symbol);
		const char *name = elf_symbol_name(&image->symtab, symbol);

		if (section && !is_init_group(section->group) && *name)
			symbols_add(&image->object->symbols, name,
				    section_address(image, section) +
					    symbol->st_value,
				    symbol->st_size, section->group == VP_TEXT);
	}
	symbols_finish(&image->object->symbols);
}

/* A static symbol can share an export's name, but only one is global. */
static void add_exports(struct check *check, const struct module_image *image)
{
	for (size_t i = 0; i < image->symtab.count; i++) {
		const Elf64_Sym *symbol = &image->symtab.symbols[i];
		const struct module_section *section =
			section_of(image, symbol);
		const char *name = elf_symbol_name(&image->symtab, symbol);
		char *entry;

		if (!section || ELF64_ST_BIND(symbol->st_info) == STB_LOCAL)
			continue;
		entry = xasprintf("__ksymtab_%s", name);
		if (symbol_named(&image->object->symbols, entry, NULL))
			add_export(check, name,
				   section_address(image, section) +
					   symbol->st_value);
		free(entry);
	}
}

int lay_out_module(struct check *check, struct module_image *image)
{
	struct object *object = image->object;
	struct elf_section section = { .name = "" };

	if (elf_header(image->file.elf).e_machine != check->arch->machine)
		return fail("it is for another architecture");
	do
		vec_push(&image->sections,
			 (struct module_section){ .elf = section });
	while (elf_next_section(image->file.elf, &section));
	image->symtab = elf_symtab(image->file.elf, SHT_SYMTAB);
	if (!image->symtab.count)
		return fail("it has no symbol table");
	if (check->arch->size_module)
		check->arch->size_module(check, image);
	if (place_sections(check, image))
		return -1;
	take_live_bases(image);
	if (move_tags(check, image) || check_sizes(image))
		return -1;

	object->path = xstrdup(image->file.path);
	object->is_stripped = !module_section_named(image, ".debug_info") &&
			      !module_section_named(image, ".zdebug_info");
	copy_sections(image);
	add_symbols(image);
	add_exports(check, image);
	add_live_range(check, object, object->module->groups[VP_TEXT], true);
	add_live_range(check, object, object->module->groups[VP_RODATA], false);
	return 0;
}
