// SPDX-License-Identifier: GPL-2.0-only
#include "state/modules.h"
#include "util/util.h"

/* Far more than any module's; they bound what a damaged structure can ask for. */
#define MAX_GROUP_BYTES (1ULL << 30)
#define MAX_NOTE_SECTIONS 64
#define MAX_SYMBOLS (1 << 20)
#define MAX_STRING_BYTES (64 << 20)
#define LONGEST_SYMBOL 512

static bool has_member(const struct walk *walk, const char *path)
{
	return facts_member(walk->facts, path).size;
}

node_list module_structs(struct walk *walk)
{
	u64 head = walk_head(walk, "modules", "module_mutex");

	return head ? walk_list(walk, head, "module.list") : (node_list){};
}

enum module_phase read_module_phase(struct walk *walk, u64 module)
{
	u64 state = walk_field(walk, module, "module.state");

	if (state == walk_constant(walk, "MODULE_STATE_LIVE"))
		return MODULE_LIVE;
	return state == walk_constant(walk, "MODULE_STATE_UNFORMED") ?
		       MODULE_UNFORMED :
		       MODULE_IN_TRANSIT;
}

/* Each load gets a new folder in sysfs, and those are numbered. */
u64 read_module_generation(struct walk *walk, u64 module)
{
	u64 folder = walk_field(walk, module, "module.mkobj.kobj.sd");

	return folder ? walk_field(walk, folder, "kernfs_node.id") : 0;
}

static void read_separate_groups(struct walk *walk, u64 module,
				 struct vp_range *groups)
{
	static const char *const kinds[VP_NR_GROUPS] = {
		"MOD_TEXT", "MOD_RODATA", "MOD_RO_AFTER_INIT", "MOD_DATA"
	};
	u64 first = module + walk_member(walk, "module.mem").offset;

	for (int group = 0; group < VP_NR_GROUPS; group++) {
		u64 memory = first + walk_constant(walk, kinds[group]) *
					     type_size(walk->facts->types,
						       "module_memory");

		groups[group] = (struct vp_range){
			walk_field(walk, memory, "module_memory.base"),
			walk_field(walk, memory, "module_memory.size")
		};
	}
}

/* Before Linux 6.4 a module is one block, and each group ends where the next begins. */
static void read_one_block(struct walk *walk, u64 module,
			   struct vp_range *groups)
{
	static const char *const ends[VP_NR_GROUPS] = {
		"module.core_layout.text_size", "module.core_layout.ro_size",
		"module.core_layout.ro_after_init_size",
		"module.core_layout.size"
	};
	u64 base = walk_field(walk, module, "module.core_layout.base"),
	    start = 0;

	for (int group = 0; group < VP_NR_GROUPS; group++) {
		u64 end = walk_field(walk, module, ends[group]);

		groups[group] = (struct vp_range){ base + start, end - start };
		start = end;
	}
}

/* The sysfs file of the module's note section number @index, or 0 past the last. */
static u64 note_file(struct walk *walk, u64 notes, u64 index)
{
	u64 pointers;

	if (has_member(walk, "module_notes_attrs.notes")) {
		/* A flexible array has no size, but it ends its structure. */
		u64 first = notes +
			    type_size(walk->facts->types, "module_notes_attrs");

		return index < walk_field(walk, notes,
					  "module_notes_attrs.notes") ?
			       first + index * type_size(walk->facts->types,
							 "bin_attribute") :
			       0;
	}
	pointers = walk_field(walk, notes, "module_notes_attrs.grp.bin_attrs");
	return walk_pointer(walk, pointers + index * sizeof(u64));
}

static void read_build_id_note(struct walk *walk, u64 file,
			       struct vp_module *info)
{
	struct {
		Elf64_Nhdr head;
		char owner[sizeof("GNU")];
	} note;
	u64 address = walk_field(walk, file, "bin_attribute.private");

	walk_bytes(walk, address, &note, sizeof(note));
	if (note.head.n_type != NT_GNU_BUILD_ID ||
	    note.head.n_namesz != sizeof(note.owner) ||
	    note.head.n_descsz > VP_BUILD_ID_MAX)
		return;
	info->build_id_size = note.head.n_descsz;
	walk_bytes(walk, address + sizeof(note), info->build_id,
		   info->build_id_size);
}

/* A search of its constants could find the note of some file that it embeds. */
static void read_build_id(struct walk *walk, u64 module, struct vp_module *info)
{
	u64 notes = walk_field(walk, module, "module.notes_attrs"), file;
	char name[32];

	for (u64 i = 0; notes && i < MAX_NOTE_SECTIONS &&
			(file = note_file(walk, notes, i));
	     i++) {
		walk_string(walk,
			    walk_field(walk, file, "bin_attribute.attr.name"),
			    name, sizeof(name));
		if (!strcmp(name, ".note.gnu.build-id"))
			read_build_id_note(walk, file, info);
	}
}

void read_module(struct walk *walk, u64 module, struct vp_module *info)
{
	struct member name = walk_member(walk, "module.name");

	info->generation = read_module_generation(walk, module);
	walk_string(walk, module + name.offset, info->name,
		    min_u64(name.size + 1, sizeof(info->name)));
	if (has_member(walk, "module.mem"))
		read_separate_groups(walk, module, info->groups);
	else
		read_one_block(walk, module, info->groups);
	for (int group = 0; group < VP_NR_GROUPS; group++)
		walk->broken |= info->groups[group].size > MAX_GROUP_BYTES ||
				!fits(info->groups[group].start,
				      info->groups[group].size, UINT64_MAX);
	if (has_member(walk, "module.percpu"))
		info->percpu = walk_field(walk, module, "module.percpu");
	info->init = walk_field(walk, module, "module.init");
	read_build_id(walk, module, info);
}

/* The kernel keeps no size of the strings, but the last name ends them. */
static char *read_strings(struct walk *walk, u64 address,
			  const Elf64_Sym *symbols, u64 count)
{
	u64 last = 0;
	char *strings;

	for (u64 i = 0; i < count; i++)
		last = max_u64(last, symbols[i].st_name);
	walk->broken |= last > MAX_STRING_BYTES;
	if (walk->broken)
		return NULL;
	strings = xcalloc(last + LONGEST_SYMBOL, 1);
	if (last)
		walk_bytes(walk, address, strings, last);
	walk_string(walk, address + last, strings + last, LONGEST_SYMBOL);
	return strings;
}

void read_module_symbols(struct walk *walk, u64 module, symbol_visitor *visit,
			 void *context)
{
	u64 count = walk_field(walk, module, "module.core_kallsyms.num_symtab");
	struct vp_module info = {};
	Elf64_Sym *symbols;
	char *strings;

	read_module(walk, module, &info);
	walk->broken |= count > MAX_SYMBOLS;
	if (walk->broken || !count)
		return;
	symbols = xcalloc(count, sizeof(*symbols));
	walk_bytes(walk,
		   walk_field(walk, module, "module.core_kallsyms.symtab"),
		   symbols, count * sizeof(*symbols));
	strings = read_strings(
		walk, walk_field(walk, module, "module.core_kallsyms.strtab"),
		symbols, count);
	for (const Elf64_Sym *symbol = symbols;
	     !walk->broken && symbol < symbols + count; symbol++) {
		bool in_text = in_span(symbol->st_value,
				       info.groups[VP_TEXT].start,
				       info.groups[VP_TEXT].size);

		if (strings[symbol->st_name] &&
		    (in_text ||
		     in_span(symbol->st_value, info.groups[VP_RODATA].start,
			     info.groups[VP_RODATA].size)))
			visit(context,
			      &(struct live_symbol){
				      strings + symbol->st_name,
				      symbol->st_value, symbol->st_size,
				      ELF64_ST_BIND(symbol->st_info) !=
					      STB_LOCAL,
				      in_text });
	}
	free(strings);
	free(symbols);
}
