// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>

#include "image/kernel_file.h"
#include "image/search.h"

/* Per-CPU symbols can be small offsets, which never move. */
static void add_moved(struct symbols *symbols, const char *name, u64 address,
		      u64 slide)
{
	if (*name)
		symbols_add(symbols, name,
			    address + (address >> 63 ? slide : 0), 0, false);
}

static void read_symtab(Elf *elf, u64 slide, struct symbols *found)
{
	struct elf_symtab symtab = elf_symtab(elf, SHT_SYMTAB);

	for (size_t i = 1; i < symtab.count; i++) {
		const Elf64_Sym *symbol = &symtab.symbols[i];

		if (symbol->st_shndx != SHN_UNDEF &&
		    symbol->st_shndx != SHN_ABS)
			add_moved(found, elf_symbol_name(&symtab, symbol),
				  symbol->st_value, slide);
	}
}

/* Its lines are "ADDRESS TYPE NAME". */
static void read_map(const struct blob *map, u64 slide, struct symbols *found)
{
	char *text = xcalloc(map->size + 1, 1), *rest = text, *line;

	memcpy(text, map->bytes, map->size);
	while ((line = strsep(&rest, "\r\n"))) {
		u64 address = strtoull(line, &line, 16);

		if (line[0] == ' ' && line[1] && tolower((u8)line[1]) != 'a' &&
		    line[2] == ' ')
			add_moved(found, line + 3, address, slide);
	}
	free(text);
}

static void read_file(const struct kernel_file *file, const char *path,
		      u64 slide, struct symbols *found)
{
	struct build_id id;
	struct blob blob;
	Elf *elf;

	if (blob_load(&blob, path))
		return;
	elf = blob_has_at(&blob, 0, ELFMAG) ? elf_from_blob(&blob) : NULL;
	id = elf ? build_id_of(elf) : (struct build_id){};
	if (same_build(&id, &file->build_id))
		read_symtab(elf, slide, found);
	else if (!elf)
		read_map(&blob, slide, found);
	elf_end(elf);
	blob_free(&blob);
}

static bool has_symbol(const struct symbols *symbols,
		       const struct symbol *wanted)
{
	for (const struct symbol *symbol =
		     symbol_below(symbols, wanted->address);
	     symbol && symbol->address == wanted->address;
	     symbol = next_alias(symbols, symbol))
		if (!strcmp(symbol->name, wanted->name))
			return true;
	return false;
}

/* A System.map has no build ID, so each function that it names must be in its place. */
static bool is_of_same_kernel(const struct symbols *found,
			      const struct symbols *code)
{
	size_t agreeing = 0;

	vec_for_each(symbol, &code->all)
		if (has_symbol(found, symbol))
			agreeing++;
		else if (symbol_named(found, symbol->name, NULL))
			return false;
	return agreeing > code->all.count / 2 && !lacks_data_symbols(found);
}

/* Frees @found. */
static bool merge(struct symbols *found, struct symbols *symbols)
{
	VEC(const struct symbol *) missing = {};
	bool fits_kernel;

	symbols_finish(found);
	fits_kernel = is_of_same_kernel(found, symbols);
	vec_for_each(symbol, &found->all)
		if (fits_kernel && !has_symbol(symbols, symbol))
			vec_push(&missing, symbol);
	vec_for_each(symbol, &missing)
		symbols_add(symbols, (*symbol)->name, (*symbol)->address, 0,
			    false);
	symbols_finish(symbols);
	vec_free(&missing);
	symbols_free(found);
	return fits_kernel;
}

static void list_candidates(const struct kernel_file *file, const char *release,
			    path_list *paths)
{
	struct kernel_query query = { release, &file->build_id };
	int folder = basename(file->path) - file->path;

	vec_push(paths,
		 xasprintf("%.*sSystem.map-%s", folder, file->path, release));
	vec_push(paths, xasprintf("%.*sSystem.map", folder, file->path));
	list_system_map_paths(&query, paths);
	list_vmlinux_paths(&query, paths);
}

int add_data_symbols(const struct kernel_file *file, const char *release,
		     u64 slide, struct symbols *symbols)
{
	struct symbols found = {};
	path_list paths = {};
	bool done;

	if (!lacks_data_symbols(symbols))
		return 0;
	if (file->elf)
		read_symtab(file->elf, slide, &found);
	done = merge(&found, symbols);
	list_candidates(file, release, &paths);
	vec_for_each(path, &paths)
		/* The first two lie beside the image, which may have been named. */
		if (!done && (path - paths.items < 2 || !trust_path(*path))) {
			read_file(file, *path, slide, &found);
			done = merge(&found, symbols);
		}
	path_list_free(&paths);
	if (done)
		return 0;
	return fail(
		"the kernel lacks CONFIG_KALLSYMS_ALL, and no vmlinux or System.map of this build was found. Install its debug package, give --vmlinux its vmlinux, or put its System.map beside the image");
}
