// SPDX-License-Identifier: GPL-2.0-only
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "profile/user.h"

#define VDSO "[vdso]"
/* File systems round their times. */
#define CLOCK_SLACK_SECONDS 2

struct function_at {
	struct {
		u64 address;
	} key;
	struct user_routine *routine;
};

/* Before Linux 5.11, perf padded a shorter ID with zeros. */
static bool has_build_id(Elf *elf, const struct build_id *wanted)
{
	struct build_id id = build_id_of(elf);

	return id.size && starts_with(wanted->text, id.text);
}

/* An inode's number is used again, by a file that is younger than the mapping. */
static bool has_inode(const struct user_code *user, int fd,
		      const struct user_mapping *mapping)
{
	struct stat status;

	if (fstat(fd, &status) ||
	    (u32)status.st_ino != (u32)mapping->file->inode)
		return false;
	return !user->catcher || !user->has_our_clock || !mapping->time ||
	       status.st_mtime <= time(NULL) + CLOCK_SLACK_SECONDS -
					  (time_t)((catcher_now(user->catcher) -
						    mapping->time) /
						   SECOND);
}

/*
 * Another build would give wrong names. A mapping's own build ID settles that. The one in
 * perf's header is of whatever had that path at the end, so here it counts less than the inode.
 * A path alone proves nothing.
 */
static bool is_mapped_file(const struct user_code *user, int fd, Elf *elf,
			   const struct user_mapping *mapping)
{
	const struct recorded_file *recorded = mapping->file;
	const struct build_id *last =
		&recorded_path(user->tasks, recorded->path)->build_id;

	if (recorded->build_id.size)
		return has_build_id(elf, &recorded->build_id);
	if (!user->is_here && last->size)
		return has_build_id(elf, last);
	return has_inode(user, fd, mapping) &&
	       (user->catcher || !last->size || has_build_id(elf, last));
}

/* Takes over @fd, which may be -1. */
static bool try_file(const struct user_code *user, struct user_file *file,
		     int fd, const struct user_mapping *mapping)
{
	Elf *elf = fd < 0 ? NULL : elf_from_fd(fd);

	if (elf && (!mapping || is_mapped_file(user, fd, elf, mapping))) {
		file->fd = fd;
		file->elf = elf;
		return true;
	}
	elf_end(elf);
	if (fd >= 0)
		close(fd);
	return false;
}

/* All 64-bit processes have the same, and those of 32 bits have theirs below 4 GiB. */
static int open_own_vdso(const struct user_mapping *mapping)
{
	// NOLINTNEXTLINE(performance-no-int-to-ptr)
	const Elf64_Ehdr *own = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);
	int fd = own && mapping->start > UINT32_MAX ?
			 memfd_create("vdso", MFD_CLOEXEC) :
			 -1;

	if (fd >= 0)
		write_fully(fd, own,
			    own->e_shoff + own->e_shnum * sizeof(Elf64_Shdr));
	return fd;
}

/* perf record keeps a copy of each file that has samples. */
static bool try_perfs_copy(const struct user_code *user, struct user_file *file,
			   const struct user_mapping *mapping)
{
	const struct recorded_file *recorded = mapping->file;
	const struct build_id *id =
		recorded->build_id.size ?
			&recorded->build_id :
			&recorded_path(user->tasks, recorded->path)->build_id;
	char *path = xasprintf("%s/.debug/.build-id/%.2s/%s/%s",
			       getenv("HOME") ?: "", id->text, id->text + 2,
			       *recorded->path == '/' ? "elf" : "vdso");
	bool found = id->size &&
		     try_file(user, file, open_regular(path, 0), mapping);

	free(path);
	return found;
}

static void find_file(const struct user_code *user, struct user_file *file,
		      const struct user_mapping *mapping)
{
	const char *path = mapping->file->path;

	if (user->is_here && !strcmp(path, VDSO)) {
		try_file(user, file, open_own_vdso(mapping), NULL);
		return;
	}
	if (user->catcher)
		table_for_each(struct caught_file, caught,
			       &user->catcher->files) {
			if (!starts_with(path, caught->path))
				continue;
			file->is_elf &= caught->is_elf;
			if (try_file(user, file,
				     fcntl(caught->fd, F_DUPFD_CLOEXEC, 0),
				     mapping))
				return;
		}
	if (*path != '/' ||
	    !try_file(user, file, open_regular(path, 0), mapping))
		try_perfs_copy(user, file, mapping);
}

static void open_file(const struct user_code *user, struct user_file *file,
		      const struct user_mapping *mapping)
{
	const char *path = mapping->file->path;
	GElf_Phdr segment;

	file->is_elf = !matches_any(
		"//anon* /memfd:* /dev/zero* /anon_hugepage* /SYSV* \\[anon* \\[heap] \\[stack*",
		path);
	if (!starts_with(path, "//"))
		find_file(user, file, mapping);
	file->is_elf |= !!file->elf;
	file->is_lost = file->is_elf && !file->elf && *path == '/';
	if (!file->elf)
		return;
	load_file_symbols(*path == '/' ? path : "/", file->elf, &file->symbols);
	file->cfi = dwarf_getcfi_elf(file->elf);
	file->object->build_id = build_id_of(file->elf);
	for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++)
		if (segment.p_type == PT_LOAD && segment.p_flags & PF_X)
			vec_push(&file->segments, segment);
	for (struct elf_section section = {};
	     elf_next_section(file->elf, &section);)
		if (section.header.sh_flags & SHF_EXECINSTR)
			vec_push(&file->sections, section);
}

struct user_file *user_file_for(struct user_code *user,
				const struct user_mapping *mapping)
{
	struct user_file *file = mapping->file->user;

	if (file)
		return file;
	file = mapping->file->user =
		table_item(&user->files, struct user_file, mapping->file);
	file->object = object_new(basename(mapping->file->path));
	file->object->path = xstrdup(mapping->file->path);
	if (!user->is_saved)
		open_file(user, file, mapping);
	return file;
}

/* As perf shows them: without their parameters. To free(). */
static char *demangled(const char *name)
{
	static char *(*demangle)(const char *, char *, size_t *, int *);
	char *text, *end;

	if (!demangle && starts_with(name, "_Z"))
		demangle = dlsym(dlopen("libstdc++.so.6", RTLD_LAZY),
				 "__cxa_demangle");
	text = demangle && starts_with(name, "_Z") ?
		       demangle(name, NULL, NULL, NULL) :
		       NULL;
	end = text ? strrchr(text, ')') : NULL;
	for (int depth = 0; end && end > text; end--) {
		depth += (*end == ')') - (*end == '(');
		if (!depth) {
			*end = '\0';
			break;
		}
	}
	return text ?: xstrdup(name);
}

/* To free(), or NULL. A symbol without a size, such as _init, ends with its section. */
static char *name_at(const struct user_file *file, struct vp_range bounds,
		     u64 address, struct vp_range *range)
{
	const struct symbol *symbol = symbol_below(&file->symbols, address);

	vec_for_each(section, &file->sections) {
		if (!in_span(address, section->header.sh_addr,
			     section->header.sh_size))
			continue;
		if (starts_with(section->name, ".plt"))
			return plt_stub_at(file->elf, section, address, range);
		bounds = (struct vp_range){ section->header.sh_addr,
					    section->header.sh_size };
	}
	if (!symbol || !symbol->function || symbol->address < bounds.start)
		return NULL;
	range->start = symbol->address;
	range->size = min_u64(symbol_end(&file->symbols, symbol),
			      bounds.start + bounds.size) -
		      range->start;
	return in_span(address, range->start, range->size) ?
		       xstrdup(symbol->name) :
		       NULL;
}

static struct user_routine *function_at(struct user_code *user,
					struct user_file *file,
					const Elf64_Phdr *segment, u64 address)
{
	struct vp_range range;
	char *raw = name_at(
		file, (struct vp_range){ segment->p_vaddr, segment->p_filesz },
		address, &range);
	struct function_at *function = raw ? table_item(&file->routines,
							struct function_at,
							range.start) :
					     NULL;

	if (function && !function->routine) {
		char *name = demangled(raw);

		function->routine = new_user_routine(user, range, name, file);
		function->routine->offset =
			range.start - segment->p_vaddr + segment->p_offset;
		free(name);
	}
	free(raw);
	return function ? function->routine : NULL;
}

static struct user_routine *rest_of(struct user_code *user,
				    struct user_file *file)
{
	const char *path = file->key.recorded->path;
	char *name;

	if (file->rest)
		return file->rest;
	name = xasprintf(*path == '/' ? "[%s]" : "%s", basename(path));
	file->rest = new_user_routine(user, (struct vp_range){}, name, file);
	free(name);
	return file->rest;
}

struct user_place *user_place_at(struct user_code *user, struct user_file *file,
				 u64 offset)
{
	struct user_place *place =
		table_item(&file->places, struct user_place, offset);

	if (place->routine || user->is_saved)
		return place;
	vec_for_each(segment, &file->segments)
		if (in_span(offset, segment->p_offset, segment->p_filesz)) {
			place->link_address =
				offset - segment->p_offset + segment->p_vaddr;
			place->routine = function_at(user, file, segment,
						     place->link_address);
		}
	place->routine = place->routine ?: rest_of(user, file);
	return place;
}

void read_user_bytes(struct user_code *user, struct user_routine *routine)
{
	u64 size = routine->routine.end - routine->routine.start;
	u8 *bytes = xcalloc(size, 1);

	if (read_fully(routine->file->fd, bytes, size, routine->offset))
		routine->bytes = user_keep(user, bytes);
	else
		free(bytes);
}

void user_file_free(struct user_file *file)
{
	if (file->elf) {
		dwarf_cfi_end(file->cfi);
		elf_end(file->elf);
		close(file->fd);
	}
	vec_free(&file->segments);
	vec_free(&file->sections);
	symbols_free(&file->symbols);
	object_free(file->object);
	table_free(&file->places);
	table_free(&file->routines);
}
