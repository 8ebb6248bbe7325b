// SPDX-License-Identifier: GPL-2.0-only
#include <unistd.h>

#include "image/blob.h"
#include "image/search.h"
#include "process/image_symbols.h"

#define LARGEST_VDSO (1 << 20)

struct candidate {
	u64 address;
	u64 size;
	char *name;
	u32 rank; /* among aliases, the lowest is the name to show */
	bool function;
};

struct collection {
	u64 bias;
	struct build_id build_id;
	VEC(struct candidate) all;
	bool failed;
};

/* libelf's error alone may only mean an odd file; with errno, a read has failed. */
static void forget_errors(void)
{
	elf_errno();
	errno = 0;
}

static void note_failed_read(struct collection *found)
{
	found->failed |= elf_errno() && errno;
}

/* arm64 marks code and data with "$x" and "$d". */
static bool names_a_place(const Elf64_Sym *symbol, const char *name)
{
	int type = ELF64_ST_TYPE(symbol->st_info);

	return *name && *name != '$' && *name != '@' && symbol->st_shndx &&
	       symbol->st_shndx != SHN_ABS &&
	       (type <= STT_FUNC || type == STT_GNU_IFUNC);
}

/* Returns whether the file has such a table. */
static bool collect(struct collection *found, Elf *elf, u32 table)
{
	struct elf_symtab symtab;

	forget_errors();
	symtab = elf_symtab(elf, table);
	note_failed_read(found);
	for (size_t i = 0; i < symtab.count; i++) {
		const Elf64_Sym *symbol = &symtab.symbols[i];
		const char *name = elf_symbol_name(&symtab, symbol);
		bool is_local = ELF64_ST_BIND(symbol->st_info) == STB_LOCAL;

		if (names_a_place(symbol, name))
			vec_push(&found->all,
				 (struct candidate){
					 symbol->st_value + found->bias,
					 symbol->st_size,
					 xasprintf("%.*s",
						   (int)strcspn(name, "@"),
						   name),
					 strspn(name, "_") << 1 | is_local,
					 ELF64_ST_TYPE(symbol->st_info) >=
						 STT_FUNC });
	}
	return symtab.count;
}

static bool collect_from_debug_file(const char *path, void *data)
{
	struct collection *found = data;
	int fd = open_regular(path, 0);
	struct build_id id;
	bool fits;
	Elf *elf;

	if (fd < 0)
		return false;
	forget_errors();
	elf = elf_from_fd(fd);
	id = elf ? build_id_of(elf) : (struct build_id){};
	note_failed_read(found);
	fits = same_build(&id, &found->build_id) &&
	       collect(found, elf, SHT_SYMTAB);
	elf_end(elf);
	close(fd);
	return fits;
}

static const char *section_contents(Elf *elf, const char *name, size_t *size)
{
	for (struct elf_section section = {}; elf_next_section(elf, &section);)
		if (!strcmp(section.name, name))
			return elf_entries(section.scn, 1, size);
	*size = 0;
	return NULL;
}

/* Beside the file, or in the process's own root, which can be a container's. */
static bool collect_from_nearby(struct collection *found, const char *root,
				const char *path, Elf *elf)
{
	const char *id = found->build_id.text;
	size_t size;
	const char *link = section_contents(elf, ".gnu_debuglink", &size);
	int folder = strrchr(path, '/') - path;
	char *places[] = {
		xasprintf("%s/usr/lib/debug/.build-id/%.2s/%s.debug", root, id,
			  id + 2),
		xasprintf("%s%.*s/%.*s", root, folder, path, (int)size,
			  link ?: ""),
		xasprintf("%s%.*s/.debug/%.*s", root, folder, path, (int)size,
			  link ?: ""),
	};
	bool any = false;

	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		any = any || collect_from_debug_file(places[i], found);
		free(places[i]);
	}
	return any;
}

/* Takes over @blob. */
static void collect_from_blob(struct collection *found, struct blob blob,
			      u32 table)
{
	Elf *elf = blob.size ? elf_from_blob(&blob) : NULL;

	if (elf)
		collect(found, elf, table);
	elf_end(elf);
	blob_free(&blob);
}

/* Fedora and its kin keep the other functions' names in a packed ELF file. */
static void collect_from_mini_debuginfo(struct collection *found, Elf *elf)
{
	size_t size;
	const char *packed = section_contents(elf, ".gnu_debugdata", &size);
	struct blob blob = {};

	if (packed && !unpack((const u8 *)packed, size, 0, &blob))
		collect_from_blob(found, blob, SHT_SYMTAB);
}

static void collect_from_file(struct collection *found, const char *root,
			      const char *path, Elf *elf, bool may_download)
{
	struct debug_query query = { .build_id = &found->build_id,
				     .path = path,
				     .downloaded = may_download ?
							   &(bool){ false } :
							   NULL };

	forget_errors();
	found->build_id = build_id_of(elf);
	note_failed_read(found);
	collect(found, elf, SHT_DYNSYM);
	if (!collect(found, elf, SHT_SYMTAB) &&
	    !collect_from_nearby(found, root, path, elf) &&
	    !find_debug_file(&query, collect_from_debug_file, found))
		collect_from_mini_debuginfo(found, elf);
}

static void collect_from_vdso(struct collection *found,
			      const struct process *process,
			      const struct part *part)
{
	struct blob blob =
		blob_new(min_u64(part->end - part->start, LARGEST_VDSO));

	if (process_read(process, part->start, blob.bytes, blob.size) <
	    blob.size)
		found->failed = true;
	collect_from_blob(found, blob, SHT_DYNSYM);
}

static int by_place_and_rank(const void *left, const void *right)
{
	const struct candidate *a = left, *b = right;

	return compare_u64(a->address, b->address)   ?:
		       compare_u64(a->rank, b->rank) ?:
						       strcmp(a->name, b->name);
}

static bool is_in_image(const struct layout *layout, const struct image *image,
			u64 address)
{
	const struct part *part = part_at(layout, address);

	return part && part->image == image;
}

static bool add_jit_symbols(const struct process *process,
			    const struct layout *layout,
			    const struct image *image, struct symbols *symbols,
			    process_warning *warn)
{
	struct jit_map map;

	if (jit_map_load(&map, process))
		warn("%s", last_error());
	vec_for_each(symbol, &map.symbols)
		if (is_in_image(layout, image, symbol->start))
			symbols_add(symbols, symbol->name, symbol->start,
				    symbol->size, true);
	jit_map_free(&map);
	return !map.unread;
}

/* With a @layout, only those in @image are kept. */
static void finish(struct collection *found, const struct layout *layout,
		   const struct image *image, struct symbols *symbols)
{
	vec_sort(&found->all, by_place_and_rank);
	vec_for_each(symbol, &found->all)
		if ((!layout || is_in_image(layout, image, symbol->address)) &&
		    (symbol == found->all.items ||
		     by_place_and_rank(symbol - 1, symbol)))
			symbols_add(symbols, symbol->name, symbol->address,
				    symbol->size, symbol->function);
	symbols_finish(symbols);
	vec_for_each(symbol, &found->all)
		free(symbol->name);
	vec_free(&found->all);
}

bool load_image_symbols(const struct process *process,
			const struct layout *layout, const struct image *image,
			struct symbols *symbols, process_warning *warn)
{
	struct collection found = { .bias = image->bias };
	char *root = xasprintf("%s/root", process->path);

	if (image->kind == IMAGE_GENERATED)
		found.failed =
			!add_jit_symbols(process, layout, image, symbols, warn);
	else if (image->kind == IMAGE_VDSO)
		collect_from_vdso(&found, process,
				  part_at(layout, image->bias));
	else if (image->file->elf)
		collect_from_file(&found, root, image->file->mapping->path,
				  image->file->elf, true);
	finish(&found, layout, image, symbols);
	free(root);
	return !found.failed;
}

void load_file_symbols(const char *path, Elf *elf, struct symbols *symbols)
{
	struct collection found = {};

	collect_from_file(&found, "", path, elf, false);
	finish(&found, NULL, NULL, symbols);
}
