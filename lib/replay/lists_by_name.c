// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>

#include "replay/lists.h"
#include "state/walkers.h"
#include "util/util.h"

struct resolver {
	struct check *check;
	const struct entry_reader *reader;
	entry_list entries; /* of all objects, by address */
	printed_sites printed;
	struct name_index by_name;
	struct blob generated; /* read on first need */
	bool has_generated;
	VEC(struct traced_site) sites;
};

static const struct object *object_called(struct check *check,
					  const char *module)
{
	if (!module || !strcmp(module, "vmlinux"))
		return check->kernel;
	vec_for_each(object, &check->verdict->objects)
		if ((*object)->name && !strcmp((*object)->name, module)) {
			if (!(*object)->path)
				need_live_symbols(check);
			return *object;
		}
	return NULL;
}

/* Of the addresses that are offered, keeps @seen if that is one, or else the first. */
static void offer(u64 *choice, u64 address, u64 seen)
{
	if (!*choice || address == seen)
		*choice = address;
}

/* A BPF trampoline that a sleeping task holds keeps its name beside its successor. */
static void offer_generated(struct resolver *resolver,
			    const struct printed_place *place, u64 seen,
			    u64 *choice)
{
	const struct generated_code *code;

	if (!resolver->has_generated) {
		char *text = xstrdup(
			state_list(resolver->check->state, LIST_GENERATED_CODE) ?:
				"");

		resolver->generated = parse_generated_code(text);
		resolver->has_generated = true;
		free(text);
	}
	code = (const struct generated_code *)resolver->generated.bytes;
	for (size_t i = 0; i < resolver->generated.size / sizeof(*code); i++)
		if (code[i].address && !strcmp(code[i].name, place->name))
			offer(choice, code[i].address + place->offset, seen);
}

/* 0 if the name is unknown, or its address hidden. */
static u64 resolve_place(struct resolver *resolver,
			 const struct printed_place *place, u64 seen)
{
	const struct symbol *symbol = NULL;
	const struct object *object;
	u64 choice = 0;

	if (!place->name)
		return place->offset;
	object = object_called(resolver->check, place->module);
	while (object &&
	       (symbol = symbol_named(&object->symbols, place->name, symbol)))
		offer(&choice, symbol->address + place->offset, seen);
	if (!choice)
		offer_generated(resolver, place, seen, &choice);
	return choice;
}

static void add_site(struct resolver *resolver,
		     const struct printed_site *printed, struct entry_view view)
{
	bool calls_direct = is_printed(&printed->direct) && printed->users == 1;
	struct traced_site site = {
		.address = view.site,
		.trampoline = resolve_place(resolver, &printed->trampoline,
					    view.target),
		.direct =
			resolve_place(resolver, &printed->direct, view.target),
		.ops = resolve_place(resolver, &printed->ops, view.ops),
		.callback =
			printed->users == 1 ?
				resolve_place(resolver, &printed->callback, 0) :
				0,
		.users = printed->users,
		.flags = (printed->saves_registers ? TRACED_SAVES_REGISTERS :
						     0) |
			 (calls_direct ? TRACED_CALLS_DIRECT : 0) |
			 (printed->by_jump ? TRACED_BY_JUMP : 0),
	};

	if (printed->direct.name && starts_with(printed->direct.name, "bpf_"))
		site.flags |= TRACED_HAS_BPF;
	if (calls_direct ? !site.direct :
			   is_printed(&printed->trampoline) && !site.trampoline)
		site.flags |= TRACED_TARGET_HIDDEN;
	vec_push(&resolver->sites, site);
}

/* The next line of the list for the same name in the same module as @like. */
static const struct printed_site *next_line(const struct resolver *resolver,
					    const struct printed_site *like,
					    const struct printed_site *line)
{
	while ((line = name_index_find(&resolver->by_name, like->name, line)))
		if (!strcmp(line->module ?: "", like->module ?: ""))
			return line;
	return NULL;
}

typedef VEC(struct entry_view) view_list;

/* The kernel prints only one of a function's names. */
static bool is_listed_by_alias(const struct resolver *resolver,
			       const struct symbols *symbols,
			       const struct symbol *function,
			       const char *module)
{
	for (const struct symbol *alias =
		     symbol_below(symbols, function->address);
	     alias; alias = next_alias(symbols, alias)) {
		struct printed_site like = { .name = alias->name,
					     .module = module };

		if (alias != function && next_line(resolver, &like, NULL) &&
		    symbol_named(symbols, alias->name, NULL) == alias &&
		    !symbol_named(symbols, alias->name, alias))
			return true;
	}
	return false;
}

/*
 * An overridden weak function keeps its site but has no symbol. Some kernels
 * trace it, and print it under the name before it.
 */
static void add_views(const struct resolver *resolver,
		      const struct object *object, u64 function,
		      view_list *views)
{
	for (size_t i = vec_count_below(&resolver->entries, function);
	     i < resolver->entries.count; i++) {
		u64 entry = resolver->entries.items[i];
		struct entry_view view;

		if (!object_area(object, entry, 1) ||
		    symbol_below(&object->symbols, entry)->address != function)
			break;
		view = resolver->reader->view(object, entry);
		if (view.site)
			vec_push(views, view);
	}
}

static void add_contradiction(struct resolver *resolver, const view_list *views,
			      bool only_those_on)
{
	vec_for_each(view, views)
		if (view->on || !only_those_on)
			vec_push(&resolver->sites,
				 (struct traced_site){
					 .address = view->site,
					 .flags = TRACED_CONTRADICTS });
}

/* The list is in address order, so its lines pair with the sites that are on. */
static void pair_duplicates(struct resolver *resolver, const view_list *views,
			    const struct printed_site *first)
{
	const struct printed_site *line = first;
	size_t before = resolver->sites.count;
	bool too_many = false;

	vec_for_each(view, views) {
		if (!view->on)
			continue;
		too_many = !line;
		if (too_many)
			break;
		add_site(resolver, line, *view);
		line = next_line(resolver, first, line);
	}
	if (!line && !too_many)
		return;
	resolver->sites.count = before;
	add_contradiction(resolver, views, too_many);
}

static void add_name(struct resolver *resolver,
		     const struct printed_site *first)
{
	const struct object *object =
		object_called(resolver->check, first->module);
	const struct symbol *twin = NULL;
	view_list views = {};

	while (object &&
	       (twin = symbol_named(&object->symbols, first->name, twin)))
		if (!is_listed_by_alias(resolver, &object->symbols, twin,
					first->module))
			add_views(resolver, object, twin->address, &views);
	if (views.count == 1)
		add_site(resolver, first, views.items[0]);
	else
		pair_duplicates(resolver, &views, first);
	vec_free(&views);
}

/* The entries of freed init code are left out: another module may lie there now. */
static void gather_entries(struct resolver *resolver)
{
	vec_for_each(object, &resolver->check->verdict->objects) {
		entry_list own = {};

		if ((*object)->areas.count)
			resolver->reader->list(resolver->check, *object, &own);
		vec_for_each(entry, &own)
			if (object_area(*object, *entry, 1))
				vec_push(&resolver->entries, *entry);
		vec_free(&own);
	}
	vec_sort(&resolver->entries, compare_keys);
}

struct blob resolve_traced_sites(struct check *check, char *text,
				 const struct entry_reader *reader)
{
	struct resolver resolver = { .check = check,
				     .reader = reader,
				     .printed = parse_enabled_functions(text) };

	if (resolver.printed.count)
		gather_entries(&resolver);
	name_index_of(&resolver.by_name, &resolver.printed);
	vec_for_each(line, &resolver.printed)
		if (next_line(&resolver, line, NULL) == line)
			add_name(&resolver, line);
	name_index_free(&resolver.by_name);
	vec_free(&resolver.printed);
	vec_free(&resolver.entries);
	blob_free(&resolver.generated);
	vec_sort(&resolver.sites, compare_keys);
	return records_of(&resolver.sites);
}

typedef VEC(struct probe) probe_list;

static bool is_taken(const probe_list *probes, u64 address)
{
	vec_for_each(probe, probes)
		if (probe->address == address)
			return true;
	return false;
}

/* Under kptr_restrict=2 even root sees only the name. A line vouches for one probe. */
static u64 place_probe(struct check *check, const struct printed_place *place,
		       const probe_list *earlier)
{
	const struct object *object =
		place->name ? object_called(check, place->module) : NULL;
	u64 first = 0;

	for (const struct symbol *symbol = NULL;
	     object &&
	     (symbol = symbol_named(&object->symbols, place->name, symbol));) {
		u64 address = symbol->address + place->offset;

		if (check->arch->looks_like_probe(check, object, address) &&
		    !is_taken(earlier, address))
			return address;
		first = first ?: address;
	}
	return first;
}

struct blob resolve_probes(struct check *check, char *text)
{
	printed_probes printed = parse_kprobes(text);
	probe_list probes = {};

	/* Those that must be in the code choose first. */
	for (int armed = PROBE_ARMED; armed >= 0; armed -= PROBE_ARMED)
		vec_for_each(line, &printed)
			if ((int)(line->flags & PROBE_ARMED) == armed) {
				u64 address = line->address ?:
							      place_probe(check,
									  &line->place,
									  &probes);

				vec_push(&probes,
					 (struct probe){ address, 0,
							 line->flags });
			}
	vec_free(&printed);
	vec_sort(&probes, compare_keys);
	return records_of(&probes);
}

struct blob resolve_livepatches(struct check *check, char *text)
{
	printed_patches printed = parse_livepatches(text);
	VEC(struct livepatch) patches = {};

	vec_for_each(line, &printed) {
		const struct object *object =
			object_called(check, line->object);
		struct livepatch patch = {};

		if (object)
			patch.old_function = nth_symbol_address(
				object, line->function, line->position);
		snprintf(patch.patch, sizeof(patch.patch), "%s", line->patch);
		snprintf(patch.object, sizeof(patch.object), "%s",
			 line->object);
		vec_push(&patches, patch);
	}
	vec_free(&printed);
	vec_sort(&patches, compare_keys);
	return records_of(&patches);
}
