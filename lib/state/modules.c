// SPDX-License-Identifier: GPL-2.0-only
#include "state/modules.h"

/* As many as the module's own file can hold. */
#define MAX_MODULES 32000

typedef VEC(struct loaded_module) module_vec;

/* A walk that a reload has sent back to the list's head meets modules twice. */
static bool is_listed(const module_vec *modules, u64 address)
{
	vec_for_each(module, modules)
		if (module->address == address)
			return true;
	return false;
}

static struct blob walk_modules(struct walk *walk)
{
	node_list nodes = module_structs(walk);
	bool running = walk->facts->live->running;
	module_vec modules = {};

	walk->broken |= nodes.count > MAX_MODULES;
	vec_for_each(node, &nodes) {
		enum module_phase phase = read_module_phase(walk, *node);
		struct loaded_module module = {
			.address = *node,
			.in_transit = phase == MODULE_IN_TRANSIT
		};

		if (walk->broken || walk->unknown)
			break;
		if (phase == MODULE_UNFORMED ||
		    (running &&
		     (module.in_transit || is_listed(&modules, *node))))
			continue;
		read_module(walk, *node, &module.info);
		vec_push(&modules, module);
	}
	vec_free(&nodes);
	return records_of(&modules);
}

int modules_read(struct module_list *list, const struct facts *facts)
{
	struct walk walk = { .facts = facts };
	struct blob records;

	*list = (struct module_list){ .facts = facts };
	if (live_lists_modules(facts->live)) {
		vec_for_each(module, &facts->live->modules)
			vec_push(&list->all,
				 (struct loaded_module){ .info = *module });
		return 0;
	}
	if (!facts->symbols || !walk_patiently(&walk, walk_modules, &records))
		return walk_failure(&walk, "modules");
	list->all.items = (struct loaded_module *)records.bytes;
	list->all.room = list->all.count =
		records.size / sizeof(*list->all.items);
	return 0;
}

void modules_free(struct module_list *list)
{
	vec_free(&list->all);
}

/* Freed memory reads as zeros or as its next owner's, and so has another number. */
static bool is_same_load(const struct facts *facts,
			 const struct loaded_module *module)
{
	struct walk walk = { .facts = facts };
	bool same = read_module_generation(&walk, module->address) ==
			    module->info.generation &&
		    read_module_phase(&walk, module->address) == MODULE_LIVE;

	return (same && !walk.broken) || facts->live->failure;
}

bool module_has_left(const struct module_list *list,
		     const struct vp_module *module)
{
	const struct loaded_module *loaded = loaded_module_of(module);
	struct live *live = list->facts->live;
	bool present = true;

	if (!live_lists_modules(live))
		return live->running && !is_same_load(list->facts, loaded);
	if (!live->ops->module_present(live, loaded - list->all.items,
				       &present))
		live_note_failure(live, "the list of modules");
	return !present;
}

bool visit_module_symbols(const struct module_list *list, symbol_visitor *visit,
			  void *context)
{
	struct live *live = list->facts->live;

	if (live_lists_modules(live)) {
		if (!live->ops->visit_symbols(live, visit, context))
			live_note_failure(live, "the symbols");
		return !live->failure;
	}
	vec_for_each(module, &list->all) {
		struct walk walk = { .facts = list->facts };

		read_module_symbols(&walk, module->address, visit, context);
		if ((walk.broken || walk.unknown) &&
		    !module_has_left(list, &module->info)) {
			walk_failure(&walk, "modules' symbols");
			live_keep_failure(live, last_error());
		}
	}
	return !live->failure;
}
