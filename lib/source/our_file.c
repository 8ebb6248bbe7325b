// SPDX-License-Identifier: GPL-2.0-only
#include <sys/stat.h>
#include <unistd.h>

#include "source/source.h"
#include "util/util.h"

/* Far more than any kernel's; it bounds what a damaged note can ask for. */
#define MAX_RANGE_BYTES (1ULL << 30)
#define LONGEST_GAP 1024
#define MAKE_ANOTHER \
	"Make another with \"cp /proc/vmlinux FILE\" or vmlinux-snapshot"

static bool is_withheld(const struct live *live, u64 address, size_t size)
{
	vec_for_each(range, &live->withheld)
		if (ranges_overlap(*range, (struct vp_range){ address, size }))
			return true;
	return false;
}

static bool is_blank(const u8 *bytes, size_t size)
{
	return size && !*bytes && !memcmp(bytes, bytes + 1, size - 1);
}

static bool read_memory(struct live *live, u64 address, void *buffer,
			size_t size)
{
	const struct our_file *ours = live->own;

	/* A module that has left reads as zeros, but its memory may have a new owner. */
	if (memory_file_read(&ours->file, address, buffer, size) ||
	    (errno == ENXIO &&
	     memory_file_read(&ours->variables, address, buffer, size)))
		return !is_blank(buffer, size) ||
		       memory_file_read(&ours->heap, address, buffer, size) ||
		       errno == ENXIO;
	return errno == ENXIO && !is_withheld(live, address, size) &&
	       memory_file_read(&ours->heap, address, buffer, size);
}

/* A copy has the answer of the moment at which it ended. */
static bool module_present(struct live *live, size_t index, bool *present)
{
	const struct our_file *ours = live->own;
	u8 byte;

	if (!read_fully(ours->file.fd, &byte, 1, ours->presence_offset + index))
		return false;
	*present = byte;
	return true;
}

/* A core has no sections, and a stripped file no symbols. Neither is a failure. */
static bool visit_symbols(struct live *live, symbol_visitor *visit,
			  void *context)
{
	Elf *elf = ((struct our_file *)live->own)->file.elf;
	struct elf_symtab symtab = elf_symtab(elf, SHT_SYMTAB);
	struct elf_section section;

	for (size_t i = 1; i < symtab.count; i++) {
		const Elf64_Sym *symbol = &symtab.symbols[i];

		visit(context,
		      &(struct live_symbol){
			      elf_symbol_name(&symtab, symbol),
			      symbol->st_value, symbol->st_size,
			      ELF64_ST_BIND(symbol->st_info) != STB_LOCAL,
			      ELF64_ST_TYPE(symbol->st_info) == STT_FUNC });
	}
	errno = EIO;
	return symtab.count || !elf_find_section(elf, SHT_SYMTAB, &section);
}

static void close_files(struct live *live)
{
	struct our_file *ours = live->own;

	memory_file_close(&ours->file);
	memory_file_close(&ours->variables);
	memory_file_close(&ours->heap);
	free(ours);
}

static const struct live_ops our_ops = { read_memory, module_present,
					 visit_symbols, close_files };

static const struct memory_note *our_note(const struct memory_file *file,
					  u32 type)
{
	return memory_file_note(file, VP_NOTE_NAME, type);
}

#define copy_note(vec, note)                                     \
	((vec)->items = xmemdup((note)->contents, (note)->size), \
	 (vec)->room = (vec)->count = (note)->size / sizeof(*(vec)->items))

static bool range_is_sound(struct vp_range range)
{
	return range.size <= MAX_RANGE_BYTES &&
	       fits(range.start, range.size, UINT64_MAX);
}

static bool module_is_sound(struct vp_module *module)
{
	module->name[sizeof(module->name) - 1] = '\0';
	for (int group = 0; group < VP_NR_GROUPS; group++)
		if (!range_is_sound(module->groups[group]))
			return false;
	return module->build_id_size <= VP_BUILD_ID_MAX;
}

static int parse_modules(struct live *live, struct our_file *ours)
{
	const struct memory_note *modules =
		our_note(&ours->file, VP_NOTE_MODULES);
	const struct memory_note *present =
		our_note(&ours->file, VP_NOTE_PRESENT);

	if (!modules || !present)
		return fail("its notes are damaged");
	copy_note(&live->modules, modules);
	ours->presence_offset = present->offset;
	vec_for_each(module, &live->modules)
		if (!module_is_sound(module))
			return fail("its list of modules is damaged");
	return present->size == live->modules.count ?
		       0 :
		       fail("its list of modules is damaged");
}

static int parse_identity(struct live *live, const struct memory_file *file)
{
	const struct memory_note *kernel = our_note(file, VP_NOTE_KERNEL);
	const struct memory_note *withheld = our_note(file, VP_NOTE_WITHHELD);
	const struct memory_note *id =
		memory_file_note(file, "GNU", NT_GNU_BUILD_ID);

	if (kernel->size < sizeof(live->kernel))
		return fail("its notes are damaged");
	memcpy(&live->kernel, kernel->contents, sizeof(live->kernel));
	live->kernel.release[sizeof(live->kernel.release) - 1] = '\0';
	if (live->kernel.version != VP_NOTE_VERSION)
		return fail(
			"its format version is %u, and this program knows %d; use a newer one",
			live->kernel.version, VP_NOTE_VERSION);
	if (id)
		live->build_id = build_id_from(id->contents, id->size);
	if (!withheld || !live->build_id.size)
		return fail("its notes are damaged");
	copy_note(&live->withheld, withheld);
	vec_for_each(range, &live->withheld)
		if (!range_is_sound(*range))
			return fail("its list of withheld memory is damaged");
	live->machine = elf_header(file->elf).e_machine;
	return 0;
}

/* The first code is the kernel's, unless someone has cut that out. */
static int check_segments(struct live *live, const struct memory_file *file)
{
	const u64 largest_head = 2 << 20;
	struct stat status;

	if (fstat(file->fd, &status))
		return fail("%m");
	vec_for_each(segment, &file->segments) {
		if (!fits(segment->offset, segment->size, status.st_size))
			return fail("it is cut short");
		if (!live->stext && segment->flags & PF_X &&
		    in_span(segment->start, live->kernel.text, largest_head))
			live->stext = segment->start;
		live->has_variables |= !!(segment->flags & PF_W);
	}
	return live->stext ? 0 : fail("it lacks the kernel's code");
}

/* A module's sections are .text.NAME and .rodata.NAME; the kernel's end in ..2. */
static bool is_of_module(const char *section)
{
	return (starts_with(section, ".text.") ||
		starts_with(section, ".rodata.")) &&
	       !strstr(section, "..");
}

static int list_ranges(struct live *live, Elf *elf)
{
	struct elf_section section = {};
	size_t count = 0, seen = 1;

	while (elf_next_section(elf, &section)) {
		struct vp_range range = { section.header.sh_addr,
					  section.header.sh_size };

		if (!*section.name || !range_is_sound(range))
			break;
		seen++;
		if (!(section.header.sh_flags & SHF_ALLOC) || !range.size ||
		    is_of_module(section.name))
			continue;
		live_add_range(live, section.name, range,
			       section.header.sh_flags & SHF_EXECINSTR);
		vec_last(&live->ranges)->generated =
			!starts_with(section.name, ".text") &&
			!starts_with(section.name, ".rodata");
	}
	elf_getshdrnum(elf, &count);
	return seen >= count ? 0 : fail("its section headers cannot be read");
}

static int parse(struct live *live, struct our_file *ours)
{
	const struct memory_note *state = our_note(&ours->file, VP_NOTE_STATE);
	const struct memory_note *gap = our_note(&ours->file, VP_NOTE_GAP);

	if (gap)
		live->saved_gap =
			xasprintf("%.*s", (int)min_u64(gap->size, LONGEST_GAP),
				  (const char *)gap->contents);
	live->kind = live->running ? "module" : state ? "snapshot" : "copy";
	live->file = &ours->file;
	live->vmcoreinfo = memory_file_vmcoreinfo(&ours->file);
	if (state)
		live->saved_state = blob_copy(state->contents, state->size);
	return parse_identity(live, &ours->file)	 ?:
		       parse_modules(live, ours)	 ?:
		       check_segments(live, &ours->file) ?:
		       list_ranges(live, ours->file.elf);
}

int open_our_file(struct live *live, int fd)
{
	struct memory_file file;
	int result = memory_file_open(&file, fd);

	/* Our notes come last, so a file that was cut has only its header to tell. */
	bool is_cut = result && file.elf &&
		      elf_header(file.elf).e_type == ET_EXEC;

	if (!result && our_note(&file, VP_NOTE_KERNEL)) {
		live->own = xmemdup(&(struct our_file){ .file = file },
				    sizeof(struct our_file));
		live->ops = &our_ops;
		result = parse(live, live->own);
	} else {
		memory_file_close(&file);
		if (!is_cut && !(result && live->running))
			return NOT_OUR_FILE;
	}
	if (!result)
		return 0;
	return fail("%s. %s", last_error(),
		    live->running ?
			    "Check that it is still there, and try again" :
			    MAKE_ANOTHER);
}
