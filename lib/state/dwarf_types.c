// SPDX-License-Identifier: GPL-2.0-only
/*
 * Copies the structures and constants of a few source files into BTF, so that one
 * reader serves both. Only places and sizes are kept: a member that is no structure
 * becomes an array of bytes.
 */
#include <bpf/btf.h>
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <unistd.h>

#include "image/search.h"
#include "state/types.h"
#include "util/memory.h"

#define MAX_NESTING 6
/* A damaged file can nest structures so that their copies multiply. */
#define MAX_TYPES (1 << 20)
#define BYTE_TYPE 1

/* Between them they use every structure that lib/state/ reads. */
static const char *const units[] = {
	"kernel/module/main.c",	    "kernel/module/sysfs.c",
	"kernel/trace/ftrace.c",    "kernel/kprobes.c",
	"kernel/livepatch/core.c",  "kernel/bpf/core.c",
	"fs/kernfs/dir.c",	    "kernel/bpf/trampoline.c",
	"kernel/workqueue.c",	    "kernel/printk/printk.c",
	"kernel/kexec_core.c",	    "mm/vmalloc.c",
	"arch/x86/realmode/init.c",
};

struct copied_member {
	const char *name;
	int type;
	Dwarf_Word offset;
};

static int copy_structure(struct btf *btf, Dwarf_Die *die, const char *name,
			  int depth);

#define for_each_child(child, die)                         \
	for (bool more_ = !dwarf_child(die, child); more_; \
	     more_ = !dwarf_siblingof(child, child))

static int copy_member_type(struct btf *btf, Dwarf_Die *member, int depth)
{
	Dwarf_Attribute attribute;
	Dwarf_Word size;
	Dwarf_Die type;

	if (!dwarf_formref_die(dwarf_attr(member, DW_AT_type, &attribute),
			       &type) ||
	    dwarf_peel_type(&type, &type))
		return -1;
	if (depth < MAX_NESTING && (dwarf_tag(&type) == DW_TAG_structure_type ||
				    dwarf_tag(&type) == DW_TAG_union_type))
		return copy_structure(btf, &type, NULL, depth + 1);
	return dwarf_aggregate_size(&type, &size) ?
		       -1 :
		       btf__add_array(btf, BYTE_TYPE, BYTE_TYPE, size);
}

/* BTF takes a structure's members in one run, so their types come first. */
static int copy_structure(struct btf *btf, Dwarf_Die *die, const char *name,
			  int depth)
{
	VEC(struct copied_member) members = {};
	Dwarf_Die child;
	int id;

	if (btf__type_cnt(btf) > MAX_TYPES)
		return -1;
	for_each_child(&child, die)
	{
		struct copied_member member = { .name = dwarf_diename(&child) };
		Dwarf_Attribute attribute;

		if (dwarf_tag(&child) != DW_TAG_member ||
		    dwarf_hasattr(&child, DW_AT_bit_size))
			continue;
		dwarf_formudata(dwarf_attr(&child, DW_AT_data_member_location,
					   &attribute),
				&member.offset);
		member.type = copy_member_type(btf, &child, depth);
		if (member.type > 0)
			vec_push(&members, member);
	}
	id = btf__add_struct(btf, name, dwarf_bytesize(die));
	vec_for_each(member, &members)
		btf__add_field(btf, member->name, member->type,
			       8 * member->offset, 0);
	vec_free(&members);
	return id;
}

static void copy_enum(struct btf *btf, Dwarf_Die *die)
{
	Dwarf_Attribute attribute;
	Dwarf_Word value;
	Dwarf_Die child;

	btf__add_enum(btf, NULL, sizeof(u32));
	for_each_child(&child,
		       die) if (!dwarf_formudata(dwarf_attr(&child,
							    DW_AT_const_value,
							    &attribute),
						 &value))
		btf__add_enum_value(btf, dwarf_diename(&child), (u32)value);
}

static bool is_wanted(Dwarf_Die *unit)
{
	const char *name = dwarf_diename(unit) ?: "";

	for (size_t i = 0; i < ARRAY_SIZE(units); i++)
		if (strlen(name) >= strlen(units[i]) &&
		    !strcmp(name + strlen(name) - strlen(units[i]), units[i]))
			return true;
	return false;
}

static void copy_unit(struct btf *btf, Dwarf_Die *unit)
{
	Dwarf_Die die;

	for_each_child(&die,
		       unit) if (dwarf_tag(&die) == DW_TAG_enumeration_type)
		copy_enum(btf, &die);
	else if (dwarf_tag(&die) == DW_TAG_structure_type &&
		 dwarf_diename(&die) && !dwarf_hasattr(&die, DW_AT_declaration))
		copy_structure(btf, &die, dwarf_diename(&die), 0);
}

static struct types *copy_types(Dwarf *dwarf)
{
	struct btf *btf = btf__new_empty();
	struct types *types = NULL;
	Dwarf_CU *unit = NULL;
	Dwarf_Die die;
	u32 size;

	btf__add_int(btf, "u8", 1, 0);
	while (!dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &die, NULL))
		if (is_wanted(&die))
			copy_unit(btf, &die);
	if (btf__type_cnt(btf) > BYTE_TYPE + 1) {
		const void *bytes = btf__raw_data(btf, &size);

		types = types_new(bytes, size);
	}
	btf__free(btf);
	return types;
}

struct search {
	const struct build_id *id;
	struct types *types;
};

static bool try_file(const char *path, void *data)
{
	struct search *search = data;
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	Dwarf *dwarf = fd < 0 ? NULL : dwarf_begin(fd, DWARF_C_READ);
	struct build_id id = dwarf ? build_id_of(dwarf_getelf(dwarf)) :
				     (struct build_id){};

	if (same_build(&id, search->id))
		search->types = copy_types(dwarf);
	dwarf_end(dwarf);
	if (fd >= 0)
		close(fd);
	return search->types;
}

struct types *find_dwarf_types(const char *release, const struct build_id *id,
			       const char *vmlinux)
{
	struct search search = { .id = id };

	find_debug_file(&(struct debug_query){ .release = release,
					       .build_id = id,
					       .path = vmlinux,
					       .is_kernel = true },
			try_file, &search);
	return search.types;
}
