// SPDX-License-Identifier: GPL-2.0-only
/*
 * DWARF has link-time addresses, and a module's has one set for each section. So each object
 * gets a file with the headers and symbols of its debug file, its live code, and a link to that
 * debug file. The folder has the layout of perf's build-ID cache.
 */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "image/search.h"
#include "shared/output.h"
#include "snapshot/kernel.h"

#define DEBUG_LINK ".gnu_debuglink"
#define DEBUG_NAME "debug"

struct twin {
	const struct object *object;
	char *debug_path;
	int debug_fd;
	Elf *debug;
};

static bool take_debug_file(const char *path, void *data)
{
	struct twin *twin = data;
	int fd = open_regular(path, 0);
	Elf *elf = fd < 0 ? NULL : elf_from_fd(fd);
	struct build_id id = elf ? build_id_of(elf) : (struct build_id){};

	for (struct elf_section section = {};
	     same_build(&id, &twin->object->build_id) &&
	     elf_next_section(elf, &section);)
		if (!strcmp(section.name, ".debug_line") &&
		    (twin->debug_path = realpath(path, NULL))) {
			twin->debug = elf;
			twin->debug_fd = fd;
			return true;
		}
	elf_end(elf);
	if (fd >= 0)
		close(fd);
	return false;
}

/* To free(); NULL if none of it is live. What is withheld reads as zeros. */
static u8 *live_code(const struct object *object,
		     const struct elf_section *section)
{
	const struct section *placed = object_section(object, section->name);
	u64 start = object->module ? (placed ? placed->start : 0) :
				     section->header.sh_addr + object->bias;
	struct elf_window window = { NULL, start, section->header.sh_size };

	vec_for_each(area, &object->areas)
		if (area->code &&
		    ranges_overlap((struct vp_range){ area->start, area->size },
				   (struct vp_range){ start, window.size })) {
			window.bytes = window.bytes ?: xcalloc(window.size, 1);
			elf_put(&window, area->start, area_live(area),
				area->size);
		}
	return window.bytes;
}

static bool append(int fd, Elf64_Shdr *header, const void *bytes)
{
	header->sh_offset =
		lseek(fd, (off_t)align_up(lseek(fd, 0, SEEK_CUR), 8), SEEK_SET);
	return write_fully(fd, bytes, header->sh_size);
}

/* Each keeps its number. Only live code, symbols and notes have contents, and no DWARF or relocation is left. */
static bool write_section(const struct twin *twin, struct elf_section *section,
			  int fd)
{
	Elf64_Shdr *header = &section->header;
	const Elf_Data *data = elf_rawdata(section->scn, NULL);
	u8 *code = header->sh_flags & SHF_EXECINSTR ?
			   live_code(twin->object, section) :
			   NULL;
	bool is_kept = data && data->d_size == header->sh_size &&
		       (header->sh_type == SHT_SYMTAB ||
			header->sh_type == SHT_STRTAB ||
			header->sh_type == SHT_NOTE);
	bool is_written = (!code && !is_kept) ||
			  append(fd, header, code ?: data->d_buf);

	if (code)
		header->sh_type = SHT_PROGBITS;
	else if (!is_kept && header->sh_flags & SHF_ALLOC)
		*header = (Elf64_Shdr){ header->sh_name,
					SHT_NOBITS,
					header->sh_flags,
					header->sh_addr,
					.sh_size = header->sh_size,
					.sh_addralign = header->sh_addralign };
	else if (!is_kept)
		*header = (Elf64_Shdr){};
	free(code);
	return is_written;
}

/* The debug file's name, and its checksum. */
static bool write_link(const struct twin *twin, Elf64_Shdr *header, int fd)
{
	struct {
		char name[8];
		u32 sum;
	} link = { DEBUG_NAME, 0 };
	size_t size;
	const char *debug = elf_rawfile(twin->debug, &size);

	link.sum = crc32_z(0, (const u8 *)debug, size);
	header->sh_size = sizeof(link);
	return append(fd, header, &link);
}

/* The link's name goes behind the other sections' names, which are the last thing written. */
static bool write_names(const struct twin *twin, Elf64_Shdr *names,
			Elf64_Shdr *link, int fd)
{
	const Elf_Data *data = elf_rawdata(
		elf_getscn(twin->debug, elf_header(twin->debug).e_shstrndx),
		NULL);

	link->sh_name = names->sh_size = data ? data->d_size : 0;
	if (!data || !append(fd, names, data->d_buf))
		return false;
	names->sh_size += sizeof(DEBUG_LINK);
	return write_fully(fd, DEBUG_LINK, sizeof(DEBUG_LINK));
}

/* perf finds code through the segments, where there are any. */
static bool write_headers(const struct twin *twin, const Elf64_Shdr *sections,
			  size_t count, int fd)
{
	Elf64_Ehdr header = elf_header(twin->debug);
	Elf64_Shdr table = { .sh_size = count * sizeof(*sections) };
	bool is_written = append(fd, &table, sections);

	memcpy(header.e_ident + EI_PAD, LINES_MARK, sizeof(LINES_MARK));
	header.e_shoff = table.sh_offset;
	header.e_shnum = count;
	header.e_phoff = twin->object->module ? 0 :
						table.sh_offset + table.sh_size;
	header.e_phnum = 0;
	for (const Elf64_Shdr *code = sections;
	     header.e_phoff && code < sections + count; code++)
		if (code->sh_type == SHT_PROGBITS &&
		    code->sh_flags & SHF_EXECINSTR) {
			Elf64_Phdr segment = { PT_LOAD,		PF_R | PF_X,
					       code->sh_offset, code->sh_addr,
					       code->sh_addr,	code->sh_size,
					       code->sh_size,	1 };

			is_written &=
				write_fully(fd, &segment, sizeof(segment));
			header.e_phnum++;
		}
	return is_written && !lseek(fd, 0, SEEK_SET) &&
	       write_fully(fd, &header, sizeof(header));
}

static int write_twin(const struct twin *twin, int fd)
{
	size_t names = elf_header(twin->debug).e_shstrndx;
	VEC(Elf64_Shdr) sections = {};
	bool is_written = lseek(fd, sizeof(Elf64_Ehdr), SEEK_SET) > 0;

	vec_push(&sections, (Elf64_Shdr){});
	for (struct elf_section section = {};
	     elf_next_section(twin->debug, &section);) {
		is_written = is_written && write_section(twin, &section, fd);
		vec_push(&sections, section.header);
	}
	vec_push(&sections, (Elf64_Shdr){ .sh_type = SHT_PROGBITS,
					  .sh_addralign = sizeof(u32) });
	errno = is_written ? EFBIG : errno;
	is_written = is_written && names < sections.count &&
		     sections.count < SHN_LORESERVE &&
		     write_link(twin, vec_last(&sections), fd) &&
		     write_names(twin, &sections.items[names],
				 vec_last(&sections), fd) &&
		     write_headers(twin, sections.items, sections.count, fd);
	vec_free(&sections);
	return is_written ? 0 : fail("%m");
}

static void make_folders_above(const char *path)
{
	char *copy = xstrdup(path);

	for (char *slash = copy; (slash = strchr(slash + 1, '/'));
	     *slash = '/') {
		*slash = '\0';
		mkdir(copy, 0700);
	}
	free(copy);
}

/* Takes over @path. It replaces only a link. */
static int make_link(const char *target, char *path)
{
	struct stat status;
	int result;

	make_folders_above(path);
	if (!lstat(path, &status) && S_ISLNK(status.st_mode))
		unlink(path);
	result = symlink(target, path) ? fail("%s: %m", path) : 0;
	free(path);
	return result;
}

static int save_twin(const struct twin *twin, const char *folder)
{
	const struct object *object = twin->object;
	char *up = object->module ? xasprintf("../../%s.ko", object->name) :
				    xstrdup("../../vmlinux");
	const char *name = up + strlen("../../"), *id = object->build_id.text;
	char *path = xasprintf("%s/%s/elf", folder, name);
	struct output output;
	int result;

	make_folders_above(path);
	result = output_open(&output, path, OUTPUT_LINES) ||
				 write_twin(twin, output.fd) ||
				 make_link(twin->debug_path,
					   xasprintf("%s/%s/" DEBUG_NAME,
						     folder, name)) ||
				 make_link(up, xasprintf("%s/.build-id/%.2s/%s",
							 folder, id, id + 2)) ||
				 output_commit(&output) ?
			 cannot_save(path) :
			 0;
	output_close(&output);
	free(path);
	free(up);
	return result;
}

/* Returns 1 if it has no DWARF. */
static int save_object(const char *folder, const char *release,
		       const struct object *object)
{
	bool downloaded;
	struct debug_query query = { release, &object->build_id, object->path,
				     !object->module,
				     .downloaded = &downloaded };
	struct twin twin = { .object = object };
	int result;

	if (!object->areas.count || strchr(object->name ?: "", '/') ||
	    !find_debug_file(&query, take_debug_file, &twin))
		return 1;
	result = save_twin(&twin, folder);
	elf_end(twin.debug);
	close(twin.debug_fd);
	free(twin.debug_path);
	return result;
}

static int save_objects(const char *folder, const struct verdict *verdict,
			snapshot_warner *warn)
{
	const char *first = NULL;
	size_t lacking = 0;

	vec_for_each(gap, &verdict->gaps)
		if (gap->kind == GAP_FAILED && gap->object &&
		    gap->object->areas.count)
			return fail("cannot read all of the code: %s.",
				    gap->reason);
	vec_for_each(object, &verdict->objects) {
		int result = save_object(folder, verdict->release, *object);

		if (result < 0)
			return -1;
		if (result && !lacking++)
			first = (*object)->name ?: "the kernel";
	}
	if (lacking == verdict->objects.count)
		return fail(
			"found no DWARF for this kernel. Install its debug package, or name its vmlinux with --vmlinux.");
	if (lacking)
		warn("left out %s and %zu more, which have no DWARF.", first,
		     lacking - 1);
	return 0;
}

/* There, one boot's bytes would silently stand for every other's. */
static bool is_perfs_own_cache(const char *folder)
{
	char *cache = xasprintf("%s/.debug", getenv("HOME") ?: "");
	struct stat ours, perfs;
	bool is_same = !stat(folder, &ours) && !stat(cache, &perfs) &&
		       ours.st_dev == perfs.st_dev &&
		       ours.st_ino == perfs.st_ino;

	free(cache);
	return is_same;
}

int save_with_lines(const char *folder, const struct verify_options *files,
		    snapshot_warner *warn)
{
	struct verification run;
	int result;

	if (!*folder || is_perfs_own_cache(folder))
		return fail(
			"--lines takes a folder of its own, as the code is that of one boot.");
	result = verify_kernel(files, &run) ?:
			 save_objects(folder, &run.verdict, warn);
	verification_free(&run);
	return result;
}
