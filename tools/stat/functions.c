// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>

#include "image/blob.h"
#include "stat/functions.h"
#include "state/state.h"
#include "state/walkers.h"
#include "util/util.h"

/* The names lie in the order of kallsyms. */
static int by_address(const void *left, const void *right)
{
	const struct text_symbol *a = left, *b = right;

	return compare_u64(a->address, b->address) ?:
		       compare_u64((uintptr_t)a->name, (uintptr_t)b->name);
}

const struct text_symbol *text_symbol_named(const struct text_symbols *symbols,
					    const char *name)
{
	return name_index_find(&symbols->by_name, name, NULL);
}

static const struct text_symbol *
next_duplicate(const struct text_symbols *symbols,
	       const struct text_symbol *symbol)
{
	return name_index_find(&symbols->by_name, symbol->name, symbol);
}

int text_symbols_read(struct text_symbols *symbols, const char *path)
{
	char *rest = symbols->text = read_text_at(AT_FDCWD, path);
	struct kallsyms_line line;

	if (!rest)
		return fail("cannot read %s: %m.", path);
	while (next_kallsyms_line(&rest, &line))
		if (strchr("tTwW", line.type))
			vec_push(&symbols->all,
				 (struct text_symbol){ line.address, line.name,
						       line.owner });
	vec_sort(&symbols->all, by_address);
	name_index_of(&symbols->by_name, &symbols->all);
	return 0;
}

void text_symbols_free(struct text_symbols *symbols)
{
	vec_free(&symbols->all);
	name_index_free(&symbols->by_name);
	free(symbols->text);
	symbols->text = NULL;
}

static bool has_label(const struct text_symbol *symbol, const char *label)
{
	const char *module = symbol->module ?: "vmlinux";
	size_t length = strlen(module);

	if (starts_with(label, module) && label[length] == ':')
		label += length + 1;
	return !strcmp(symbol->name, label);
}

static void explain_absence(const struct text_symbols *symbols,
			    const char *label)
{
	vec_for_each(symbol, &symbols->all)
		if (starts_with(symbol->name, label) &&
		    symbol->name[strlen(label)] == '.') {
			set_error(
				"the kernel has no function '%s', but the compiler made '%s' of it; name that.",
				label, symbol->name);
			return;
		}
	set_error(
		"the kernel has no function '%s'. It may be inlined, or its module not loaded; see /proc/kallsyms.",
		label);
}

static int find_by_name(const struct text_symbols *symbols, const char *label,
			const struct text_symbol **found)
{
	const char *colon = strchr(label, ':');

	for (const struct text_symbol *symbol =
		     text_symbol_named(symbols, colon ? colon + 1 : label);
	     symbol; symbol = next_duplicate(symbols, symbol)) {
		if (!has_label(symbol, label))
			continue;
		if (*found)
			return fail(
				"several functions are called '%s'. Give MODULE:NAME, or an address from /proc/kallsyms such as 0x%" PRIx64
				" or 0x%" PRIx64 ".",
				label, (*found)->address, symbol->address);
		*found = symbol;
	}
	if (*found)
		return 0;
	explain_absence(symbols, label);
	return -1;
}

static int find_by_address(const struct text_symbols *symbols,
			   const char *label, const struct text_symbol **found)
{
	char *end;
	u64 address = strtoull(label, &end, 16);

	vec_for_each(symbol, &symbols->all)
		if (address && !*end && symbol->address == address) {
			*found = symbol;
			return 0;
		}
	return fail("no function starts at %s; see /proc/kallsyms.", label);
}

static void add_name_if_unique(const struct text_symbols *symbols,
			       const char *name, struct function *function)
{
	if (!next_duplicate(symbols, text_symbol_named(symbols, name)))
		vec_push(&function->names, xstrdup(name));
}

static int describe(const struct text_symbols *symbols,
		    const struct text_symbol *found, const char *label,
		    struct function *function)
{
	*function = (struct function){
		.label = xstrdup(label),
		.module = found->module ? xstrdup(found->module) : NULL,
		.address = found->address,
	};
	add_name_if_unique(symbols, found->name, function);
	for (const struct text_symbol *alias =
		     symbols->all.items +
		     vec_count_below(&symbols->all, found->address);
	     found->address && alias <= vec_last(&symbols->all) &&
	     alias->address == found->address;
	     alias++)
		if (alias != found)
			add_name_if_unique(symbols, alias->name, function);
	if (function->address || function->names.count)
		return 0;
	function_free(function);
	return fail(
		"only its address tells '%s' from its namesakes, and kernel.kptr_restrict hides that. Set it to 1.",
		label);
}

int function_find(const struct text_symbols *symbols, const char *label,
		  struct function *function)
{
	const struct text_symbol *found = NULL;

	if (starts_with(label, "0x") ? find_by_address(symbols, label, &found) :
				       find_by_name(symbols, label, &found))
		return -1;
	return describe(symbols, found, label, function);
}

/* Padding, a function's cold part and generated code are never called as functions. */
static bool matches_glob(const struct text_symbol *symbol, const char *module,
			 const char *name)
{
	return !fnmatch(name, symbol->name, 0) &&
	       !fnmatch(module, symbol->module ?: "vmlinux", 0) &&
	       !starts_with(symbol->name, "__pfx_") &&
	       !starts_with(symbol->name, "__cfi_") &&
	       !strstr(symbol->name, ".cold") &&
	       !(symbol->module &&
		 (!strcmp(symbol->module, "bpf") ||
		  starts_with(symbol->module, "__builtin__")));
}

static bool is_listed(const struct text_symbol *symbol,
		      const struct function *functions, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (symbol->address ? functions[i].address == symbol->address :
				      !strcmp(functions[i].label, symbol->name))
			return true;
	return false;
}

static int too_many(const char *label)
{
	return fail(
		"with '%s' there are more than %d functions; count them in several runs.",
		label, MAX_FUNCTIONS);
}

/* Duplicate symbols are told apart by their addresses. */
static int add_match(const struct text_symbols *symbols,
		     const struct text_symbol *symbol,
		     struct function *function)
{
	if (describe(symbols, symbol, symbol->name, function))
		return -1;
	function->is_from_glob = true;
	if (function->names.count &&
	    !strcmp(function->names.items[0], symbol->name))
		return 0;
	free(function->label);
	function->label =
		xasprintf("%s@0x%" PRIx64, symbol->name, symbol->address);
	return 0;
}

static int add_matches(const struct text_symbols *symbols, const char *label,
		       struct function *functions, size_t *count)
{
	const char *colon = strchr(label, ':');
	char *module = colon ? xasprintf("%.*s", (int)(colon - label), label) :
			       xstrdup("*");
	bool found = false;
	int err = 0;

	vec_for_each(symbol, &symbols->all) {
		if (err ||
		    !matches_glob(symbol, module, colon ? colon + 1 : label))
			continue;
		found = true;
		if (is_listed(symbol, functions, *count))
			continue;
		err = *count == MAX_FUNCTIONS ?
			      too_many(label) :
			      add_match(symbols, symbol, &functions[*count]);
		*count += !err;
	}
	free(module);
	return found ? err :
		       fail("no function matches '%s'; see /proc/kallsyms.",
			    label);
}

int functions_add(const struct text_symbols *symbols, const char *label,
		  struct function *functions, size_t *count)
{
	if (strpbrk(label, "*?["))
		return add_matches(symbols, label, functions, count);
	for (size_t i = 0; i < *count; i++)
		if (!strcmp(functions[i].label, label)) {
			functions[i].is_from_glob = false;
			return 0;
		}
	if (*count == MAX_FUNCTIONS)
		return too_many(label);
	if (function_find(symbols, label, &functions[*count]))
		return -1;
	++*count;
	return 0;
}

/* tracefs gives no addresses, so a name counts only if it is listed once for each bearer. */
void find_traceable(const struct text_symbols *symbols,
		    struct function *functions, size_t count)
{
	char *list = read_tracefs("available_filter_functions"), *rest = list;
	u32 *listed = xcalloc(symbols->all.count, sizeof(u32));
	VEC(u64) addresses = {};

	for (char *line; (line = strsep(&rest, "\n"));) {
		const struct text_symbol *first = text_symbol_named(
						 symbols, strsep(&line, " ")),
					 *bearer = first;

		for (u32 seen = first ? ++listed[first - symbols->all.items] :
					0;
		     bearer && seen; seen--)
			bearer = next_duplicate(symbols, bearer);
		for (bearer = bearer ? NULL : first; bearer;
		     bearer = next_duplicate(symbols, bearer))
			vec_push(&addresses, bearer->address);
	}
	vec_sort(&addresses, compare_keys);
	for (size_t i = 0; i < count; i++)
		functions[i].is_traceable =
			functions[i].address &&
			vec_has(&addresses, functions[i].address);
	vec_free(&addresses);
	free(listed);
	free(list);
}

void function_free(struct function *function)
{
	vec_for_each(name, &function->names)
		free(*name);
	vec_free(&function->names);
	free(function->module);
	free(function->label);
	function->module = function->label = NULL;
}
