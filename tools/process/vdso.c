// SPDX-License-Identifier: GPL-2.0-only
#include <sys/utsname.h>
#include <unistd.h>

#include "image/kallsyms.h"
#include "image/kernel_search.h"
#include "patch/arm64/arm64.h"
#include "patch/x86/x86.h"
#include "process/process.h"
#include "process/vdso.h"

#define NOTES_PATH "/sys/kernel/notes"
#define SONAME "linux-vdso.so.1"
#define SMALLEST_PAGE 4096

static struct build_id build_id_in_notes(const struct blob *notes)
{
	Elf64_Nhdr header;

	for (u64 at = 0; fits(at, sizeof(header), notes->size);) {
		u64 name = at + sizeof(header), contents;

		memcpy(&header, notes->bytes + at, sizeof(header));
		contents = name + align_up(header.n_namesz, 4);
		at = contents + align_up(header.n_descsz, 4);
		if (at <= notes->size && header.n_type == NT_GNU_BUILD_ID &&
		    header.n_namesz == sizeof(ELF_NOTE_GNU) &&
		    !memcmp(notes->bytes + name, ELF_NOTE_GNU, header.n_namesz))
			return build_id_from(notes->bytes + contents,
					     header.n_descsz);
	}
	return (struct build_id){};
}

int open_running_kernel(const char *path, bool verbose,
			struct kernel_file *file)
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
		return fail("the running kernel has no build ID.");
	return kernel_find(&(struct kernel_query){ system.release, &id,
						   verbose },
			   path, file);
}

/* Its size in whole pages, if the native vDSO starts here; else 0. */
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

/* By its looks: its symbol differs among versions and architectures. */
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

/* At its link-time addresses, for the way it pads and for its features' names. */
static int load_x86_kernel(const struct kernel_file *file,
			   struct object *kernel)
{
	GElf_Phdr text = {};

	gelf_getphdr(file->elf, 0, &text);
	vec_for_each(piece, &file->pieces)
		vec_push(&kernel->spans,
			 (struct span){ text.p_vaddr + piece->start,
					piece->size, piece->bytes });
	vec_for_each(span, &kernel->spans)
		if (kallsyms_extract(
			    &(struct kallsyms_haystack){
				    span->bytes, span->size, span->start,
				    text.p_vaddr, text.p_vaddr },
			    0, &kernel->symbols))
			break;
	symbols_close(&kernel->symbols);
	if (!symbol_address(&kernel->symbols, "x86nops"))
		return fail(
			"the kallsyms of %s does not show how it pads alternatives",
			file->path);
	return 0;
}

static int replay_x86(struct check *check, struct object *object)
{
	struct x86_model *model = check->model = xcalloc(1, sizeof(*model));
	struct utsname system;
	int result;

	check->arch = &x86_arch;
	if (load_x86_kernel(check->file, check->kernel))
		return -1;
	model->long_nops = x86_has_long_nops(check);
	/* The features' names are in that release's headers. */
	uname(&system);
	check->verdict->release = system.release;
	result = x86_replay_alternatives(check, object);
	check->verdict->release = NULL;
	return result;
}

static int replay_arm64(struct check *check, struct object *object)
{
	check->model = xcalloc(1, sizeof(struct arm64_model));
	check->arch = &arm64_arch;
	return arm64_replay_alternatives(check, object);
}

/* With no state at hand, the sites of each CPU feature must agree among themselves. */
int replay_vdso(const struct kernel_file *file, struct verdict *verdict,
		struct object *object)
{
	struct check check = { .verdict = verdict,
			       .state = state_open(NULL),
			       .file = file,
			       .kernel = object_new(NULL) };
	int result = file->machine == EM_X86_64 ? replay_x86(&check, object) :
						  replay_arm64(&check, object);

	object_free(check.kernel);
	state_close(check.state);
	free(check.model);
	return result;
}
