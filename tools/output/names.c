// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <fnmatch.h>

#include "output/names.h"
#include "util/util.h"

#define MAX_SUGGESTIONS 3
#define LONGEST_COMPARED 96
#define UNLIKE SIZE_MAX

struct suggestion {
	size_t distance;
	const char *name;
};

bool matches_object(const char *pattern, const struct object *object)
{
	char *name = xstrdup(pattern);
	bool matches;

	/* As in modprobe, a dash in a module's name is an underscore. */
	for (char *dash = name; object->module && !strchr(pattern, '[') &&
				(dash = strchr(dash, '-'));)
		*dash = '_';
	matches = !fnmatch(name, object->name ?: "vmlinux", 0);
	free(name);
	return matches;
}

/* No name in C has a dot, so all that follows one is the compiler's. */
bool is_made_from(const char *symbol, const char *name)
{
	size_t length = strlen(name);

	return length && !strncmp(symbol, name, length) &&
	       (!symbol[length] || symbol[length] == '.');
}

/* perf has a name of its own for the kernel. */
static bool is_called(const struct object *object, const char *name)
{
	const char *own = object->name ?: "vmlinux";

	if (!name || (!object->name && !strcmp(name, "kernel.kallsyms")))
		return true;
	while (*name && (*name == *own || (*name == '-' && *own == '_')))
		name++, own++;
	return *name == *own;
}

void find_named(const struct symbol_finder *finder, const char *module,
		const char *name, match_list *found)
{
	vec_for_each(object, &finder->verdict->objects) {
		const struct symbol *symbol = NULL;

		while (is_called(*object, module) &&
		       (symbol = symbol_named(&(*object)->symbols, name,
					      symbol)))
			vec_push(found, (struct match){ *object, symbol });
	}
}

static int by_name(const void *left, const void *right)
{
	const struct match *a = left, *b = right;

	return strcmp(a->symbol->name, b->symbol->name) ?:
		       compare_u64(a->symbol->address, b->symbol->address);
}

static void list_suffixed(struct symbol_finder *finder)
{
	vec_for_each(object, &finder->verdict->objects)
		vec_for_each(symbol, &(*object)->symbols.all)
			if (symbol->function && strchr(symbol->name, '.'))
				vec_push(&finder->suffixed,
					 (struct match){ *object, symbol });
	vec_sort(&finder->suffixed, by_name);
	finder->has_suffixed = true;
}

void find_made_from(struct symbol_finder *finder, const char *module,
		    const char *name, match_list *found)
{
	char *prefix = xasprintf("%s.", name);
	const struct match *all;
	size_t first = 0;

	if (!finder->has_suffixed)
		list_suffixed(finder);
	all = finder->suffixed.items;
	for (size_t end = finder->suffixed.count; first < end;) {
		size_t middle = first + (end - first) / 2;

		if (strcmp(all[middle].symbol->name, prefix) < 0)
			first = middle + 1;
		else
			end = middle;
	}
	for (size_t i = first; i < finder->suffixed.count &&
			       starts_with(all[i].symbol->name, prefix);
	     i++)
		if (is_called(all[i].object, module))
			vec_push(found, all[i]);
	free(prefix);
}

void symbol_finder_free(struct symbol_finder *finder)
{
	vec_free(&finder->suffixed);
}

/* Counts the letters added, dropped, changed or swapped, ignoring case. */
static size_t edit_distance(const char *a, size_t a_size, const char *b,
			    size_t b_size)
{
	u8 cost[LONGEST_COMPARED + 1][LONGEST_COMPARED + 1];

	for (size_t i = 0; i <= a_size; i++)
		cost[i][0] = i;
	for (size_t j = 0; j <= b_size; j++)
		cost[0][j] = j;
	for (size_t i = 1; i <= a_size; i++)
		for (size_t j = 1; j <= b_size; j++) {
			u64 best = min_u64(cost[i - 1][j], cost[i][j - 1]) + 1;

			best = min_u64(best, cost[i - 1][j - 1] +
						     (tolower((u8)a[i - 1]) !=
						      tolower((u8)b[j - 1])));
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] &&
			    a[i - 2] == b[j - 1])
				best = min_u64(best, cost[i - 2][j - 2] + 1);
			cost[i][j] = best;
		}
	return cost[a_size][b_size];
}

/* Typing errors come first, then names with more in front, as __x64_sys_read has. */
static size_t distance(const char *typed, const char *name)
{
	size_t typed_size = strcspn(typed, "."), size = strcspn(name, ".");
	size_t allowed = typed_size < 6 ? 1 : 2, edits;

	if (max_u64(size, typed_size) > LONGEST_COMPARED ||
	    size + allowed < typed_size)
		return UNLIKE;
	if (size > typed_size + allowed)
		return allowed > 1 && name[size - typed_size - 1] == '_' &&
				       !memcmp(name + size - typed_size, typed,
					       typed_size) ?
			       size - typed_size :
			       UNLIKE;
	edits = edit_distance(typed, typed_size, name, size);
	return edits <= allowed ? edits : UNLIKE;
}

/* Keeps @best sorted, with each name once. */
static void consider(struct suggestion *best, const char *typed,
		     const char *name)
{
	struct suggestion new = { distance(typed, name), name };

	if (new.distance == UNLIKE || !strcmp(typed, name))
		return;
	for (size_t i = 0; i < MAX_SUGGESTIONS && new.name; i++) {
		struct suggestion old = best[i];

		if (old.name && !strcmp(old.name, new.name))
			return;
		if (!old.name || new.distance < old.distance) {
			best[i] = new;
			new = old;
		}
	}
}

/* Each function has such a twin in front of it, which nobody means. */
static bool is_padding(const char *name)
{
	return starts_with(name, "__pfx_") || starts_with(name, "__cfi_");
}

char *suggest_names(const struct verdict *verdict, const char *name)
{
	const char *colon = strchr(name, ':'),
		   *typed = colon ? colon + 1 : name;
	struct suggestion best[MAX_SUGGESTIONS] = {};

	vec_for_each(object, &verdict->objects) {
		if ((*object)->name)
			consider(best, typed, (*object)->name);
		vec_for_each(symbol, &(*object)->symbols.all)
			if (symbol->function && !is_padding(symbol->name))
				consider(best, typed, symbol->name);
	}
	if (!best[0].name)
		return xstrdup("");
	return xasprintf(" Did you mean %s%s%s%s%s?", best[0].name,
			 best[2].name ? ", " :
			 best[1].name ? " or " :
					"",
			 best[1].name ?: "", best[2].name ? " or " : "",
			 best[2].name ?: "");
}
