/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A tiny kernel, with one module, that a test makes by hand. The test writes a few
 * bytes of its file, its symbols and its tables, and then says which live bytes the
 * replay must explain and which it must refuse.
 *
 * Bytes are written in hex. A number of 4, 8 or 16 digits is little-endian, and
 * "90*3" repeats: "e8 000000fb 90*3" is e8 fb 00 00 00 90 90 90.
 */
#ifndef MADE_KERNEL_H
#define MADE_KERNEL_H

#include <bpf/btf.h>
#include <errno.h>

#include "check/compare.h"
#include "check/steps.h"
#include "ktap.h"
#include "replay/check.h"
#include "replay/lists.h"
#include "state/modules.h"

/* Code and constants are compared. Init is only in the file, the heap only in memory. */
#define TEXT 0xffffffff81000000ULL
#define RODATA (TEXT + 0x4000)
#define DATA (TEXT + 0x6000)
#define INIT (TEXT + 0x8000)
#define MODULE_TEXT 0xffffffffc0000000ULL
#define MODULE_RODATA (MODULE_TEXT + 0x2000)
#define HEAP 0xffffffffc0100000ULL

#define REGION_SIZE 0x10000
#define MODULE_PART_SIZE 0x1000
#define VARIABLE_SIZE 0x100

static struct made_region {
	u8 disk[REGION_SIZE];
	u8 live[REGION_SIZE];
} made_regions[3];
static const u64 made_starts[] = { TEXT, MODULE_TEXT, HEAP };

static struct {
	/* A test may change these. */
	bool has_state; /* the variables and the heap can be read */
	/* If set, the kernel's lists come from here, as in a snapshot. */
	struct blob saved_state;
	struct vp_range lost; /* as from a dump that was cut short */
	u64 slide;
	struct blob kaslr_list;
	struct loaded_module module;
	/* Runs before the replay, to relocate the module. */
	int (*link)(struct check *check, struct object *module);

	const struct arch *arch;
	VEC(struct symbol) symbols;
	VEC(struct section) sections;
	struct btf *btf;
	u64 next_variable, next_entry, table_start;
	struct verdict verdict; /* of the last check */
} made;

static inline void start_kernel(const struct arch *arch)
{
	made.arch = arch;
	made.has_state = true;
	made.next_variable = DATA;
	made.next_entry = INIT + 0x4000;
	made.module.info.groups[VP_TEXT] =
		(struct vp_range){ MODULE_TEXT, MODULE_PART_SIZE };
	made.module.info.groups[VP_RODATA] =
		(struct vp_range){ MODULE_RODATA, MODULE_PART_SIZE };
}

/* NULL if the kernel has no such memory. */
static inline u8 *made_bytes(u64 address, size_t size, bool live)
{
	for (size_t i = 0; i < ARRAY_SIZE(made_regions); i++)
		if (fits(address - made_starts[i], size, REGION_SIZE))
			return (live ? made_regions[i].live :
				       made_regions[i].disk) +
			       (address - made_starts[i]);
	return NULL;
}

/* Returns the number of bytes. */
static inline size_t parse_hex(const char *hex, u8 *bytes)
{
	size_t size = 0;

	for (char *end; *hex; hex = end + strspn(end, " ")) {
		u64 value = strtoull(hex, &end, 16);
		size_t digits = end - hex;
		long count = *end == '*' ? strtol(end + 1, &end, 10) : 1;

		if (digits < 2 || digits > 16 || digits & (digits - 1))
			FAIL("bad hex: %s", hex);
		for (; count--; size += digits / 2)
			put_number(bytes + size, value, digits / 2);
	}
	return size;
}

static inline size_t in_memory(u64 address, const char *hex)
{
	return parse_hex(hex, made_bytes(address, 1, true));
}

static inline void number_in_memory(u64 address, u64 value, size_t size)
{
	put_number(made_bytes(address, size, true), value, size);
}

/* What is in the file is also in memory, until the test changes it there. */
static inline size_t on_disk(u64 address, const char *hex)
{
	parse_hex(hex, made_bytes(address, 1, false));
	return in_memory(address, hex);
}

static inline void bytes_on_disk(u64 address, const void *bytes, size_t size)
{
	memcpy(made_bytes(address, size, false), bytes, size);
	memcpy(made_bytes(address, size, true), bytes, size);
}

/* A symbol in code is a function. */
static inline void add_symbol(const char *name, u64 address)
{
	bool code = address < RODATA ||
		    in_span(address, MODULE_TEXT, MODULE_PART_SIZE);

	vec_push(&made.symbols, (struct symbol){ .address = address,
						 .name = name,
						 .function = code });
}

/* Returns its address. It has VARIABLE_SIZE bytes, and is zero on disk. */
static inline u64 add_variable(const char *name, u64 value)
{
	u64 address = made.next_variable;

	made.next_variable += VARIABLE_SIZE;
	add_symbol(name, address);
	number_in_memory(address, value, sizeof(value));
	return address;
}

/* To the module. */
static inline void add_section(const char *name, u64 start, u64 size)
{
	vec_push(&made.sections, (struct section){ start, size, (char *)name });
}

/* Gives the kernel BTF. @members is "NAME OFFSET SIZE, ...". */
static inline void add_structure(const char *name, u32 size,
				 const char *members)
{
	char member[64], at[16], length[16];
	int byte, type;

	made.btf = made.btf ?: btf__new_empty();
	byte = btf__add_int(made.btf, "u8", 1, 0);
	/* Each member is an array of bytes, whose type follows the structure's. */
	type = btf__add_struct(made.btf, name, size);
	for (int pass = 0; pass < 2; pass++) {
		const char *rest = members;

		for (int used; sscanf(rest, " %63s %15s %15[0-9]%n", member, at,
				      length, &used) == 3;
		     rest += used + (rest[used] == ','))
			EXPECT((pass ? btf__add_array(made.btf, byte, byte,
						      strtol(length, NULL, 10)) :
				       btf__add_field(made.btf, member, ++type,
						      8 * strtol(at, NULL, 10),
						      0)) >= 0);
	}
}

/* A table is written field by field, between begin_table() and end_table(). */
static inline void begin_table(const char *start_symbol)
{
	add_symbol(start_symbol, made.next_entry);
}

static inline void end_table(const char *end_symbol)
{
	add_symbol(end_symbol, made.next_entry);
}

/* The same for the module's tables, which must follow all of the kernel's. */
static inline void begin_section(void)
{
	made.table_start = made.next_entry =
		max_u64(made.next_entry, MODULE_RODATA);
}

static inline void end_section(const char *name)
{
	add_section(name, made.table_start, made.next_entry - made.table_start);
}

static inline void put_field(u64 value, size_t size)
{
	bytes_on_disk(made.next_entry, &value, size);
	made.next_entry += size;
}

/* A field that holds the distance from itself to @target. */
static inline void put_distance(u64 target, size_t size)
{
	put_field(target - made.next_entry, size);
}

/* A whole table of 32-bit distances to the given sites. */
#define add_sites(start_symbol, end_symbol, ...)                   \
	do {                                                       \
		const u64 sites_[] = { __VA_ARGS__ };              \
		begin_table(start_symbol);                         \
		for (size_t i_ = 0; i_ < ARRAY_SIZE(sites_); i_++) \
			put_distance(sites_[i_], sizeof(s32));     \
		end_table(end_symbol);                             \
	} while (0)

static inline bool made_read(struct live *live, u64 address, void *buffer,
			     size_t size)
{
	bool is_state = in_span(address, DATA, INIT - DATA) || address >= HEAP;
	const u8 *bytes = made_bytes(address, size, true);

	if (!bytes || (is_state && !live->has_variables)) {
		errno = ENXIO;
		return false;
	}
	if (ranges_overlap(made.lost, (struct vp_range){ address, size })) {
		errno = ENODATA;
		return false;
	}
	memcpy(buffer, bytes, size);
	return true;
}

static inline struct object *made_object(const char *name, u64 start,
					 const struct vp_range *parts)
{
	struct object *object = object_new(name);

	object->path = xstrdup("made");
	object_add_span(object, start,
			blob_copy(made_bytes(start, REGION_SIZE, false),
				  REGION_SIZE));
	for (int part = VP_TEXT; part <= VP_RODATA; part++)
		object_add_area(
			object, parts[part].start,
			blob_copy(made_bytes(parts[part].start, 1, true),
				  parts[part].size),
			part == VP_TEXT);
	vec_for_each(symbol, &made.symbols)
		if (in_span(symbol->address, start, REGION_SIZE))
			symbols_add(&object->symbols, symbol->name,
				    symbol->address, 0, symbol->function);
	symbols_finish(&object->symbols);
	vec_push(&made.verdict.objects, object);
	vec_push(&made.verdict.extents,
		 (struct extent){ start, REGION_SIZE, object });
	return object;
}

static inline int made_replay(struct check *check)
{
	const struct vp_range parts[] = { { TEXT, RODATA - TEXT },
					  { RODATA, DATA - RODATA } };
	struct object *module;

	check->kernel = made_object(NULL, TEXT, parts);
	module = made_object("made", MODULE_TEXT, made.module.info.groups);
	module->module = &made.module.info;
	vec_for_each(section, &made.sections)
		object_add_section(module, section->name, section->start,
				   section->size);
	state_learn(check->state, &check->kernel->symbols, check->types);
	if (made.arch->start(check) ||
	    (made.arch->slide_code && made.arch->slide_code(check)) ||
	    (made.link && made.link(check, module)))
		return -1;
	vec_for_each(object, &made.verdict.objects)
		for (replay_step *const *step = made.arch->steps; *step; step++)
			if ((*step)(check, *object))
				return -1;
	settle(check);
	vec_for_each(object, &made.verdict.objects) {
		report_unexplained(check, *object, false);
		tally_sites(*object);
	}
	return 0;
}

/* Checks the kernel as it now is, into made.verdict. Returns -1 if it is not understood. */
static inline int check_made_kernel(void)
{
	Elf64_Ehdr header = { .e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3,
					   ELFCLASS64, ELFDATA2LSB,
					   EV_CURRENT },
			      .e_version = EV_CURRENT };
	struct kernel_file file = { .blob = blob_copy(&header,
						      sizeof(header)) };
	struct live live = { .ops = &(struct live_ops){ .read = made_read },
			     .path = "made",
			     .has_variables = made.has_state,
			     .has_heap = made.has_state &&
					 !made.saved_state.size,
			     .saved_state = made.saved_state,
			     .machine = made.arch->machine,
			     .kernel = { .slide = made.slide, .text = TEXT } };
	struct check check = { .verdict = &made.verdict,
			       .live = &live,
			       .arch = made.arch,
			       .file = &file,
			       .kaslr_list = &made.kaslr_list };
	u32 btf_size = 0;
	const void *btf = made.btf ? btf__raw_data(made.btf, &btf_size) : NULL;
	int result;

	verdict_free(&made.verdict);
	made.verdict = (struct verdict){ .machine = made.arch->machine,
					 .release = "made",
					 .slide = made.slide };
	file.elf = elf_from_blob(&file.blob);
	vec_push(&file.pieces,
		 (struct kernel_piece){ 0, REGION_SIZE, made_regions[0].disk });
	check.state = state_open(&live);
	check.types = types_new(btf, btf_size);
	result = made_replay(&check);
	free(live.failure);
	free(check.model);
	forget_lists(&check);
	state_close(check.state);
	types_free(check.types);
	kernel_file_close(&file);
	return result;
}

/* The last check's last site in that range, or with @wrong its last that is in doubt. */
static inline const struct site *made_site(u64 address, u64 size, bool wrong)
{
	const struct site *found = NULL;

	vec_for_each(object, &made.verdict.objects)
		vec_for_each(site, &(*object)->sites)
			if ((in_span(site->address, address, size) ||
			     in_span(address, site->address, site->size)) &&
			    (!wrong || site->mechanism == MECH_UNEXPLAINED))
				found = site;
	return found;
}

/* Checks the kernel. How sure the finding at @address is; there must be one. */
static inline enum checked certainty_of_finding(u64 address)
{
	EXPECT(!check_made_kernel() && made_site(address, 1, true));
	return made_site(address, 1, true)->checked;
}

/* These return what is not as expected, or NULL. */
static inline const char *why_not_clean(void)
{
	const struct site *site;

	if (check_made_kernel())
		return last_error();
	site = made_site(0, UINT64_MAX, true);
	return site ? verdict_text(&made.verdict, "%#llx is unexplained: %s",
				   (unsigned long long)site->address,
				   site->detail) :
		      NULL;
}

static inline const char *why_not_refused(u64 address, const char *hex)
{
	static u8 before[REGION_SIZE];
	size_t size = parse_hex(hex, before);
	u8 *live = made_bytes(address, size, true);
	int result;

	memcpy(before, live, size);
	in_memory(address, hex);
	result = check_made_kernel();
	memcpy(live, before, size);
	if (result)
		return last_error();
	return made_site(address, size, true) ? NULL : "it was accepted";
}

/* Where the kernel's state decides, a change to any one byte must not be confirmed. */
static inline const char *why_not_exact(u64 address, size_t size)
{
	for (u64 at = address; at < address + size; at++) {
		u8 *byte = made_bytes(at, 1, true);
		const struct site *site;
		bool clean;

		*byte ^= 0x40;
		clean = !why_not_clean();
		*byte ^= 0x40;
		site = made_site(at, 1, false);
		if (clean && !(site && site->checked == UNCONFIRMED))
			return verdict_text(
				&made.verdict,
				"a wrong byte at %#llx was accepted",
				(unsigned long long)at);
	}
	return why_not_clean();
}

static inline const char *why_not_explained(u64 address, const char *hex,
					    enum mechanism mechanism,
					    enum checked checked)
{
	size_t size = in_memory(address, hex);
	const char *problem = why_not_clean();
	const struct site *site = made_site(address, size, false);

	if (problem)
		return problem;
	if (!site)
		return "there is no changed site";
	if (site->mechanism != mechanism || site->checked != checked)
		return verdict_text(&made.verdict, "it is %s, checked as %d",
				    mechanisms[site->mechanism].name,
				    site->checked);
	return checked == BY_STATE ? why_not_exact(address, size) : NULL;
}

#define EXPECT_NO_PROBLEM(call)                \
	do {                                   \
		const char *problem_ = (call); \
		if (problem_)                  \
			FAIL("%s", problem_);  \
	} while (0)

/* Nothing in the kernel or the module is unexplained. */
#define EXPECT_CLEAN() EXPECT_NO_PROBLEM(why_not_clean())
/* Writes live bytes, which stay. All is then clean, and they are a site of that kind. */
#define EXPECT_EXPLAINED(address, hex, mechanism, checked) \
	EXPECT_NO_PROBLEM(why_not_explained(address, hex, mechanism, checked))
/* Tries live bytes, which must be unexplained, and puts the old ones back. */
#define EXPECT_REFUSED(address, hex) \
	EXPECT_NO_PROBLEM(why_not_refused(address, hex))
/* What the last check says of the site there. */
#define EXPECT_DETAIL(address, text) \
	EXPECT_STR(text, made_site(address, 1, false)->detail)
/* The kernel cannot be checked, and the error has @text in it. */
#define EXPECT_NOT_UNDERSTOOD(text)                                          \
	EXPECT_NO_PROBLEM(!check_made_kernel()	     ? "it was understood" : \
			  strstr(last_error(), text) ? NULL :                \
						       last_error())

#endif
