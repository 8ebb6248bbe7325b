// SPDX-License-Identifier: GPL-2.0-only
/*
 * Replays static_call_add_module() of kernel/static_call_inline.c, which finds the key
 * of each site. Keys and trampolines are paired by the addresses in the tables. Their
 * names, which differ only in the prefix, serve where no table does.
 */
#include "replay/site_table.h"
#include "replay/x86/insn.h"
#include "replay/x86/x86.h"
#include "util/util.h"

#define KEY_PREFIX "__SCK__"
/* The low two bits of a key's address are flags. */
#define KEY_FLAGS 3
#define TAIL_CALL 1

enum {
	SITE,
	KEY
};

static const struct table_kind call_sites = {
	.name = { ".static_call_sites", "__start_static_call_sites",
		  "__stop_static_call_sites" },
	.comes_with = "static_call_text_reserved",
	.structure = "static_call_site",
	.layouts =
		(const struct entry_layout[]){
			{ 8, { { "addr", 4, 0 }, { "key", 4, 4 } } },
			{},
		},
};

/* The keys that the kernel does not export. A module names their trampolines instead. */
static const struct table_kind hidden_keys = {
	.name = { ".static_call_tramp_key", "__start_static_call_tramp_key",
		  "__stop_static_call_tramp_key" },
	.structure = "static_call_tramp_key",
	.layouts =
		(const struct entry_layout[]){
			{ 8, { { "tramp", 4, 0 }, { "key", 4, 4 } } },
			{},
		},
};

struct pair {
	u64 trampoline;
	u64 key;
};

typedef VEC(struct pair) pair_list;

/* The symbol at exactly that address whose name has that prefix, or NULL. */
static const struct symbol *symbol_with(const struct check *check, u64 address,
					const char *prefix)
{
	const struct extent *extent = extent_at(check->verdict, address);

	for (const struct symbol *symbol = symbol_at(check->verdict, address);
	     symbol && symbol->address == address;
	     symbol = next_alias(&extent->object->symbols, symbol))
		if (starts_with(symbol->name, prefix))
			return symbol;
	return NULL;
}

/* The one symbol in the same object that has the other prefix; 0 for none or several. */
static u64 partner(const struct check *check, u64 address, const char *prefix,
		   const char *other_prefix)
{
	const struct symbol *own = symbol_with(check, address, prefix), *other;
	const struct symbols *symbols;
	char *name;

	if (!own)
		return 0;
	symbols = &extent_at(check->verdict, address)->object->symbols;
	name = xasprintf("%s%s", other_prefix, own->name + strlen(prefix));
	other = symbol_named(symbols, name, NULL);
	if (other && symbol_named(symbols, name, other))
		other = NULL;
	free(name);
	return other ? other->address : 0;
}

static u64 key_of(const struct check *check, const pair_list *pairs,
		  u64 trampoline)
{
	size_t at = vec_count_below(pairs, trampoline);

	if (at < pairs->count && pairs->items[at].trampoline == trampoline)
		return pairs->items[at].key;
	return partner(check, trampoline, TRAMPOLINE_PREFIX, KEY_PREFIX);
}

/* In the file, a site calls its trampoline. Returns false for a site that was freed. */
static bool read_site(const struct check *check, const struct object *object,
		      const struct site_table *table, size_t index,
		      struct static_call *call)
{
	u64 site = field_target(table, index, SITE),
	    key = field_target(table, index, KEY);
	const u8 *code = object_bytes(object, site, BRANCH_SIZE + 1);
	u32 extra;

	if (!code)
		return false;
	extra = is_long_jcc(code);
	*call = (struct static_call){ .site = site,
				      .key = key & ~KEY_FLAGS,
				      .trampoline = branch_target(code + extra,
								  site + extra),
				      .size = BRANCH_SIZE + extra,
				      .is_tail = key & TAIL_CALL };
	/* An earlier step may have aimed the call elsewhere. */
	if (!symbol_with(check, call->trampoline, TRAMPOLINE_PREFIX))
		call->trampoline =
			partner(check, call->key, KEY_PREFIX, TRAMPOLINE_PREFIX) ?:
				call->trampoline;
	if (symbol_with(check, call->key, TRAMPOLINE_PREFIX))
		call->trampoline = call->key;
	return true;
}

static int find_pairs(const struct check *check, const struct object *object,
		      const struct site_table *sites, pair_list *pairs)
{
	struct site_table hidden;
	struct static_call call;

	if (open_table(check->kernel, check->types, &hidden_keys, &hidden))
		return -1;
	for (size_t i = 0; i < hidden.count; i++)
		vec_push(pairs, (struct pair){ site_at(&hidden, i),
					       field_target(&hidden, i, KEY) });
	for (size_t i = 0; i < sites->count; i++)
		if (read_site(check, object, sites, i, &call) &&
		    call.key != call.trampoline)
			vec_push(pairs,
				 (struct pair){ call.trampoline, call.key });
	vec_sort(pairs, compare_keys);
	return 0;
}

int x86_find_static_calls(struct check *check, const struct object *object,
			  static_call_list *calls)
{
	struct site_table sites;
	struct static_call call;
	pair_list pairs = {};

	if (open_table(object, check->types, &call_sites, &sites) ||
	    find_pairs(check, object, &sites, &pairs))
		return -1;
	vec_for_each(symbol, &object->symbols.all) {
		if (!symbol->function ||
		    !starts_with(symbol->name, TRAMPOLINE_PREFIX))
			continue;
		call = (struct static_call){ .site = symbol->address,
					     .key = key_of(check, &pairs,
							   symbol->address),
					     .trampoline = symbol->address,
					     .size = BRANCH_SIZE,
					     .is_tail = true };
		vec_push(calls, call);
	}
	for (size_t i = 0; i < sites.count; i++) {
		if (!read_site(check, object, &sites, i, &call))
			continue;
		if (call.key == call.trampoline)
			call.key = key_of(check, &pairs, call.trampoline);
		vec_push(calls, call);
	}
	vec_free(&pairs);
	return 0;
}
