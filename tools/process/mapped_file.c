// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "image/blob.h"
#include "process/layout.h"

/*
 * Returns 0, ESTALE for another file, or an errno value. On btrfs and overlayfs,
 * stat() and the maps can give one file two numbers, so we map it too.
 */
static int check_identity(int fd, const struct mapping *mapping)
{
	void *page =
		mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_NORESERVE, fd, 0);
	const struct mapping *ours = NULL;
	mapping_list maps = {};
	int error = EIO;
	char *text;

	if (page == MAP_FAILED)
		return errno;
	text = read_text_at(AT_FDCWD, "/proc/self/maps");
	if (text && !parse_maps(text, &maps))
		ours = mapping_at(&maps, (uintptr_t)page);
	if (ours && same_file(ours, mapping) &&
	    ours->deleted == mapping->deleted)
		error = 0;
	else if (ours)
		error = ESTALE;
	maps_free(&maps);
	free(text);
	munmap(page, 1);
	return error;
}

/* Any other error could hide a file that is there for us to read. */
static bool means_out_of_reach(int error)
{
	return error == ENOENT || error == ESTALE || error == EACCES ||
	       error == EPERM || error == EINVAL || error == ENODEV ||
	       error == ENOTDIR || error == ELOOP || error == ENAMETOOLONG;
}

/* Takes over @path. Returns 0, or an errno value. */
static int try_path(struct mapped_file *file, char *path)
{
	int fd = open_regular(path, 0);
	int error = fd < 0 ? errno : check_identity(fd, file->mapping);

	if (!error) {
		file->fd = fd;
		file->path = path;
		return 0;
	}
	if (fd >= 0)
		close(fd);
	free(path);
	return error;
}

static void give_up(struct mapped_file *file, const char *why)
{
	file->failed = true;
	file->problem =
		xasprintf("%s cannot be read: %s", file->mapping->path, why);
	elf_end(file->elf);
	if (file->fd >= 0)
		close(file->fd);
	file->elf = NULL;
	file->fd = -1;
}

enum way {
	BY_NAME,
	IN_ITS_ROOT,
	AS_ITS_PROGRAM,
	BY_MAP_FILES,
	NR_WAYS
};

static void say_why_lost(struct mapped_file *file, const int errors[NR_WAYS])
{
	bool replaced = file->mapping->deleted || errors[IN_ITS_ROOT] == ESTALE;

	for (enum way way = 0; way < NR_WAYS; way++)
		if (!means_out_of_reach(errors[way]))
			return give_up(file, strerror(errors[way]));
	file->problem = xasprintf(
		"%s %s%s%s", file->mapping->path,
		replaced ? "was deleted or replaced since it was mapped" :
			   "cannot be opened: ",
		replaced ? "" : strerror(errors[IN_ITS_ROOT]),
		errors[BY_MAP_FILES] == EPERM ||
				errors[BY_MAP_FILES] == EACCES ?
			"; root can reach the mapped file" :
			"");
}

/* Only map_files always works, but it is root's, and its names say nothing. */
static void find_file(struct mapped_file *file, const struct process *process)
{
	const struct mapping *mapping = file->mapping;
	char *paths[NR_WAYS] = {
		xstrdup(mapping->path),
		xasprintf("%s/root%s", process->path, mapping->path),
		xasprintf("%s/exe", process->path),
		xasprintf("%s/map_files/%" PRIx64 "-%" PRIx64, process->path,
			  mapping->start, mapping->end),
	};
	int errors[NR_WAYS] = {};

	for (enum way way = 0; way < NR_WAYS; way++)
		if (file->fd < 0)
			errors[way] = try_path(file, paths[way]);
		else
			free(paths[way]);
	if (file->fd < 0)
		say_why_lost(file, errors);
}

static bool read_dynamic(struct mapped_file *file, const GElf_Phdr *segment)
{
	Elf_Data *data = elf_getdata_rawchunk(file->elf, segment->p_offset,
					      segment->p_filesz, ELF_T_DYN);
	GElf_Dyn entry;

	for (int i = 0; data && gelf_getdyn(data, i, &entry); i++)
		if (entry.d_tag == DT_TEXTREL ||
		    (entry.d_tag == DT_FLAGS && entry.d_un.d_val & DF_TEXTREL))
			file->has_text_relocations = true;
	return data;
}

static bool read_segments(struct mapped_file *file)
{
	GElf_Phdr segment;

	for (int i = 0; i < elf_header(file->elf).e_phnum; i++) {
		if (!gelf_getphdr(file->elf, i, &segment))
			return false;
		if (segment.p_type == PT_LOAD && segment.p_filesz)
			vec_push(&file->segments, segment);
		if (segment.p_type == PT_GNU_RELRO)
			file->relro = (struct vp_range){ segment.p_vaddr,
							 segment.p_memsz };
		if (segment.p_type == PT_DYNAMIC && segment.p_filesz &&
		    !read_dynamic(file, &segment))
			return false;
	}
	return true;
}

/* Taken for another kind of file, an ELF file would have only its code compared. */
static void read_headers(struct mapped_file *file)
{
	char ident[EI_NIDENT] = "";
	struct stat status;

	if (fstat(file->fd, &status) ||
	    !read_fully(file->fd, ident, min_u64(sizeof(ident), status.st_size),
			0))
		return give_up(file, strerror(errno));
	file->size = status.st_size;
	if (memcmp(ident, ELFMAG, SELFMAG) != 0 ||
	    ident[EI_CLASS] != ELFCLASS64 || ident[EI_DATA] != ELFDATA2LSB)
		return;
	file->elf = elf_from_fd(file->fd);
	if (!file->elf || !read_segments(file))
		give_up(file, "its ELF headers are cut short or unreadable");
}

struct mapped_file *mapped_file_open(const struct process *process,
				     const struct mapping *mapping)
{
	struct mapped_file *file = xcalloc(1, sizeof(*file));

	file->mapping = mapping;
	file->fd = -1;
	find_file(file, process);
	if (file->fd >= 0)
		read_headers(file);
	return file;
}

void mapped_file_close(struct mapped_file *file)
{
	elf_end(file->elf);
	if (file->fd >= 0)
		close(file->fd);
	vec_free(&file->segments);
	free(file->path);
	free(file->problem);
	free(file);
}
