// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "image/blob.h"
#include "process/mapped_file.h"

int open_regular(const char *path, int flags)
{
	int handle = open(path, O_PATH | O_CLOEXEC | flags), fd = -1;
	struct stat status;
	char *link;

	if (handle < 0)
		return -1;
	link = xasprintf("/proc/self/fd/%d", handle);
	errno = EINVAL;
	if (!fstat(handle, &status) && S_ISREG(status.st_mode))
		fd = open(link, O_RDONLY | O_CLOEXEC);
	free(link);
	close(handle);
	return fd;
}

/* On btrfs and overlayfs, stat() and the maps can give one file two numbers. */
static bool looks_the_same_when_mapped(int fd, const struct mapping *mapping)
{
	void *page = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE, fd, 0);
	const struct mapping *ours = NULL;
	mapping_list maps = {};
	char *text;
	bool same;

	if (page == MAP_FAILED)
		return false;
	text = read_text_at(AT_FDCWD, "/proc/self/maps");
	if (text && !parse_maps(text, &maps))
		ours = mapping_at(&maps, (uintptr_t)page);
	same = ours && same_file(ours, mapping) &&
	       ours->deleted == mapping->deleted;
	maps_free(&maps);
	free(text);
	munmap(page, 1);
	return same;
}

/* Takes over @path. Returns 0, or an errno value. */
static int try_path(struct mapped_file *file, char *path)
{
	int fd = file->fd < 0 ? open_regular(path, 0) : -1;
	int error = fd < 0 ? errno : ESTALE;

	if (fd >= 0 && looks_the_same_when_mapped(fd, file->mapping)) {
		file->fd = fd;
		file->path = path;
		return 0;
	}
	if (fd >= 0)
		close(fd);
	free(path);
	return error;
}

/* Only map_files always works, but it is root's, and its names say nothing. */
static void find_file(struct mapped_file *file, const struct process *process)
{
	const struct mapping *mapping = file->mapping;
	int error, last;

	try_path(file, xstrdup(mapping->path));
	error = try_path(file,
			 xasprintf("%s/root%s", process->path, mapping->path));
	try_path(file, xasprintf("%s/exe", process->path));
	last = try_path(file,
			xasprintf("%s/map_files/%" PRIx64 "-%" PRIx64,
				  process->path, mapping->start, mapping->end));
	if (file->fd >= 0)
		return;
	file->problem = xasprintf(
		"%s %s%s%s", mapping->path,
		mapping->deleted || error == ESTALE ?
			"was deleted or replaced since it was mapped" :
			"cannot be opened: ",
		mapping->deleted || error == ESTALE ? "" : strerror(error),
		last == EPERM || last == EACCES ?
			"; root can reach the mapped file" :
			"");
}

static void read_segments(struct mapped_file *file)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++)
		if (segment.p_type == PT_LOAD && segment.p_filesz)
			vec_push(&file->segments, segment);
		else if (segment.p_type == PT_GNU_RELRO)
			file->relro = (struct vp_range){ segment.p_vaddr,
							 segment.p_memsz };
}

struct mapped_file *mapped_file_open(const struct process *process,
				     const struct mapping *mapping)
{
	struct mapped_file *file = xcalloc(1, sizeof(*file));
	struct stat status;

	file->mapping = mapping;
	file->fd = -1;
	find_file(file, process);
	if (file->fd < 0 || fstat(file->fd, &status))
		return file;
	file->size = status.st_size;
	file->elf = elf_from_fd(file->fd);
	if (file->elf)
		read_segments(file);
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
