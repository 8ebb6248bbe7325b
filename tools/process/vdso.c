// SPDX-License-Identifier: GPL-2.0-only
#include <sys/auxv.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "image/search.h"
#include "process/inspection.h"
#include "process/process.h"
#include "replay/replay.h"

#define NOTES_PATH "/sys/kernel/notes"
#define SONAME "linux-vdso.so.1"
#define SMALLEST_PAGE 4096

static struct build_id build_id_in_notes(const struct blob *notes)
{
	struct elf_note note;

	for (size_t at = 0;
	     elf_next_note(notes->bytes, notes->size, &at, &note);)
		if (note.type == NT_GNU_BUILD_ID &&
		    !strcmp(note.name, ELF_NOTE_GNU))
			return build_id_from(note.bytes, note.size);
	return (struct build_id){};
}

int open_running_kernel(const char *path, struct kernel_file *file)
{
	struct utsname system;
	struct build_id id;
	struct blob notes;

	*file = (struct kernel_file){};
	uname(&system);
	if (blob_load(&notes, NOTES_PATH))
		return fail("cannot identify the kernel: " NOTES_PATH ": %s.",
			    last_error());
	id = build_id_in_notes(&notes);
	blob_free(&notes);
	if (!id.size)
		return fail(
			"the running kernel has no build ID, by which to find its image.");
	return kernel_find(&(struct kernel_query){ system.release, &id }, path,
			   file);
}

/* If the 64-bit vDSO starts at @bytes, its size in whole pages; else 0. */
static u64 vdso_size_at(const u8 *bytes, u64 available)
{
	Elf64_Ehdr header;
	u64 size;

	memcpy(&header, bytes, sizeof(header));
	size = align_up(header.e_shoff + header.e_shnum * sizeof(Elf64_Shdr),
			sysconf(_SC_PAGESIZE));
	return !memcmp(header.e_ident, ELFMAG, SELFMAG) &&
			       header.e_ident[EI_CLASS] == ELFCLASS64 &&
			       header.e_type == ET_DYN && size <= available &&
			       memmem(bytes, size, SONAME, sizeof(SONAME)) ?
		       size :
		       0;
}

/* Its symbol differs among versions and architectures, so we look for its header. */
static struct blob find_original(const struct kernel_file *file)
{
	vec_for_each(piece, &file->pieces)
		for (u64 at = -piece->start % SMALLEST_PAGE;
		     fits(at, SMALLEST_PAGE, piece->size);
		     at += SMALLEST_PAGE) {
			u64 size = vdso_size_at(piece->bytes + at,
						piece->size - at);

			if (size)
				return blob_copy(piece->bytes + at, size);
		}
	return (struct blob){};
}

int load_vdso(const struct kernel_file *file, struct object *object)
{
	struct blob original = find_original(file);
	Elf *elf = original.size ? elf_from_blob(&original) : NULL;

	if (!elf) {
		blob_free(&original);
		return fail("found no vDSO in %s", file->path);
	}
	for (struct elf_section section = {}; elf_next_section(elf, &section);)
		if (section.header.sh_flags & SHF_ALLOC)
			object_add_section(object, section.name,
					   object->bias +
						   section.header.sh_addr,
					   section.header.sh_size);
	object->build_id = build_id_of(elf);
	object->path = xstrdup(file->path);
	elf_end(elf);
	object_add_span(object, object->bias, original);
	return 0;
}

int load_own_vdso(struct object *object, u64 size)
{
	const u8 *own = (const u8 *)getauxval(AT_SYSINFO_EHDR);

	size = own ? vdso_size_at(own, size) : 0;
	if (!size)
		return -1;
	object->path = xstrdup("the kernel's vDSO");
	object_add_span(object, object->bias, blob_copy(own, size));
	return 0;
}

int replay_vdso(const struct kernel_file *file, struct verdict *verdict,
		struct object *object)
{
	struct utsname system;

	uname(&system);
	return replay_mapped_vdso(file, system.release, verdict, object);
}
