// SPDX-License-Identifier: GPL-2.0-only
#include <dwarf.h>
#include <elfutils/libdwfl.h>

#include "image/search.h"
#include "output/source.h"

struct scope_range;
typedef VEC(struct scope_range) scope_index;

/* Not every compiler writes .debug_aranges, so we index the units ourselves. */
struct scope_range {
	u64 start;
	u64 end;
	Dwarf_Die die;
	scope_index inner; /* filled in on first need */
	bool has_inner;
};

struct debug_info {
	const struct object *object;
	Dwfl *session;
	Dwfl_Module *module;
	scope_index ranges;
	bool downloaded;
};

struct sources {
	const struct verdict *verdict;
	struct source_tree *tree;
	VEC(struct debug_info) infos;
};

struct sources *sources_new(const struct verdict *verdict,
			    const char *directory)
{
	struct sources *sources = xcalloc(1, sizeof(*sources));

	sources->verdict = verdict;
	sources->tree = source_tree_new(directory, verdict->release);
	return sources;
}

static void scope_index_free(scope_index *index)
{
	vec_for_each(scope, index)
		scope_index_free(&scope->inner);
	vec_free(index);
}

void sources_free(struct sources *sources)
{
	if (!sources)
		return;
	vec_for_each(info, &sources->infos) {
		dwfl_end(info->session);
		scope_index_free(&info->ranges);
	}
	vec_free(&sources->infos);
	source_tree_free(sources->tree);
	free(sources);
}

static void add_ranges(scope_index *index, Dwarf_Die *die)
{
	Dwarf_Addr base, start, end;

	for (ptrdiff_t at = 0;
	     (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;)
		if (start < end)
			vec_push(index, (struct scope_range){ .start = start,
							      .end = end,
							      .die = *die });
}

static void index_units(struct debug_info *info, Dwarf *dwarf)
{
	Dwarf_CU *unit = NULL;
	Dwarf_Die die;

	while (!dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &die, NULL))
		add_ranges(&info->ranges, &die);
	vec_sort(&info->ranges, compare_keys);
}

static struct scope_range *scope_at(const scope_index *index, u64 address)
{
	size_t count = vec_count_below(index, address + 1);

	return count && address < index->items[count - 1].end ?
		       &index->items[count - 1] :
		       NULL;
}

/* The function, block or inlined call within @outer that has @address, or NULL. */
static struct scope_range *inner_scope_at(struct scope_range *outer,
					  u64 address)
{
	Dwarf_Die die;

	if (!outer->has_inner && !dwarf_child(&outer->die, &die)) {
		do
			add_ranges(&outer->inner, &die);
		while (!dwarf_siblingof(&die, &die));
		vec_sort(&outer->inner, compare_keys);
	}
	outer->has_inner = true;
	return scope_at(&outer->inner, address);
}

static int no_other_file(Dwfl_Module *module, void **data, const char *name,
			 Dwarf_Addr base, const char *file, const char *link,
			 GElf_Word crc, char **path)
{
	(void)module, (void)data, (void)name, (void)base, (void)file,
		(void)link, (void)crc, (void)path;
	return -1;
}

static bool try_debug_file(const char *path, void *data)
{
	static const Dwfl_Callbacks callbacks = {
		.find_debuginfo = no_other_file,
		.section_address = dwfl_offline_section_address
	};
	struct debug_info *info = data;
	struct build_id id = {};
	Dwarf_Addr bias;
	Dwarf *dwarf;

	info->session = dwfl_begin(&callbacks);
	info->module = dwfl_report_offline(info->session, "", path, -1);
	dwfl_report_end(info->session, NULL, NULL);
	if (dwfl_module_getelf(info->module, &bias))
		id = build_id_of(dwfl_module_getelf(info->module, &bias));
	dwarf = same_build(&id, &info->object->build_id) ?
			dwfl_module_getdwarf(info->module, &bias) :
			NULL;
	if (dwarf) {
		index_units(info, dwarf);
		return true;
	}
	dwfl_end(info->session);
	info->session = NULL;
	return false;
}

static const struct debug_info *debug_info_of(struct sources *sources,
					      const struct object *object)
{
	struct debug_query query = { sources->verdict->release,
				     &object->build_id,
				     object->path,
				     !object->name,
				     object->is_stripped,
				     NULL };

	vec_for_each(info, &sources->infos)
		if (info->object == object)
			return info;
	vec_push(&sources->infos, (struct debug_info){ .object = object });
	query.downloaded = &vec_last(&sources->infos)->downloaded;
	find_debug_file(&query, try_debug_file, vec_last(&sources->infos));
	return vec_last(&sources->infos);
}

/* libdwfl gives a module's sections addresses of its own. */
static u64 module_address(const struct debug_info *info, u64 address)
{
	Dwarf_Addr bias;
	Elf *elf = dwarf_getelf(dwfl_module_getdwarf(info->module, &bias));

	vec_for_each(live, &info->object->sections) {
		if (!in_span(address, live->start, live->size))
			continue;
		for (struct elf_section section = {};
		     elf_next_section(elf, &section);)
			if (!strcmp(section.name, live->name))
				return section.header.sh_addr +
				       (address - live->start);
	}
	return UINT64_MAX - 1;
}

/* Turns *@address into the one that the DWARF has. */
static struct scope_range *unit_at(const struct debug_info *info, u64 *address)
{
	if (!info->ranges.count)
		return NULL;
	*address = info->object->module ? module_address(info, *address) :
					  *address - info->object->bias;
	return scope_at(&info->ranges, *address);
}

static void read_text(struct sources *sources, const struct debug_info *info,
		      Dwarf_Die *unit, struct source_line *line)
{
	const struct object *object = info->object;
	Dwarf_Attribute folder;

	/* A path in a module that the server does not know may be private. */
	read_source_line(
		sources->tree,
		info->downloaded || !object->name ? &object->build_id : NULL,
		dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &folder)),
		line);
}

bool find_source_line(struct sources *sources, const struct object *object,
		      u64 address, struct source_line *line)
{
	const struct debug_info *info = debug_info_of(sources, object);
	struct scope_range *unit = unit_at(info, &address);
	Dwarf_Line *row = unit ? dwarf_getsrc_die(&unit->die, address) : NULL;

	line->file = row ? dwarf_linesrc(row, NULL, NULL) : NULL;
	if (!line->file || dwarf_lineno(row, &line->line))
		return false;
	read_text(sources, info, &unit->die, line);
	return true;
}

static bool read_inlined_call(Dwarf_Die *unit, Dwarf_Die *die,
			      struct inlined_call *inlined)
{
	Dwarf_Attribute attribute;
	Dwarf_Word file, line;
	Dwarf_Files *files;

	if (dwarf_tag(die) != DW_TAG_inlined_subroutine ||
	    dwarf_getsrcfiles(unit, &files, NULL) ||
	    dwarf_formudata(dwarf_attr(die, DW_AT_call_file, &attribute),
			    &file) ||
	    dwarf_formudata(dwarf_attr(die, DW_AT_call_line, &attribute),
			    &line))
		return false;
	inlined->function = dwarf_diename(die) ?: "?";
	inlined->call.file = dwarf_filesrc(files, file, NULL, NULL);
	inlined->call.line = line;
	return inlined->call.file;
}

inline_chain find_inline_chain(struct sources *sources,
			       const struct object *object, u64 address)
{
	const struct debug_info *info = debug_info_of(sources, object);
	struct scope_range *unit = unit_at(info, &address), *scope = unit;
	struct inlined_call inlined;
	inline_chain chain = {};

	while (scope && (scope = inner_scope_at(scope, address)))
		if (read_inlined_call(&unit->die, &scope->die, &inlined)) {
			read_text(sources, info, &unit->die, &inlined.call);
			vec_push(&chain, inlined);
		}
	return chain;
}
