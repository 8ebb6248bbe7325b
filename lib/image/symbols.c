// SPDX-License-Identifier: GPL-2.0-only
#include "image/symbols.h"

#define PAGE_SHIFT 12
#define FEWEST_FOR_PAGES 4096
/* A kernel's per-CPU offsets lie far below the rest. */
#define MOST_PAGES 16384
#define FIRST_POOL 4096
#define LARGEST_POOL (1 << 20)

static const char *keep_name(struct symbols *symbols, const char *name)
{
	size_t size = strlen(name) + 1;

	if (size > symbols->pool_size - symbols->pool_used) {
		size_t wanted = min_u64(2 * symbols->pool_size ?: FIRST_POOL,
					LARGEST_POOL);

		symbols->pool_size = max_u64(wanted, size);
		symbols->pool_used = 0;
		vec_push(&symbols->pools,
			 xreallocarray(NULL, symbols->pool_size, 1));
	}
	symbols->pool_used += size;
	return memcpy(*vec_last(&symbols->pools) + symbols->pool_used - size,
		      name, size);
}

void symbols_add(struct symbols *symbols, const char *name, u64 address,
		 u64 size, bool function)
{
	if (is_mapping_symbol(name))
		return;
	vec_push(&symbols->all,
		 (struct symbol){ address, keep_name(symbols, name),
				  min_u64(size, UINT32_MAX), symbols->all.count,
				  function });
}

static int by_address(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;

	return compare_u64(a->address, b->address) ?:
		       compare_u64(a->order, b->order);
}

/* A search of the whole table would miss the cache at most of its steps. */
static void index_pages(struct symbols *symbols)
{
	u64 last;

	symbols->by_page.count = 0;
	if (symbols->all.count < FEWEST_FOR_PAGES)
		return;
	last = vec_last(&symbols->all)->address >> PAGE_SHIFT;
	symbols->first_page = last - min_u64(last, MOST_PAGES);
	vec_for_each(symbol, &symbols->all)
		while (symbols->first_page + symbols->by_page.count <=
		       symbol->address >> PAGE_SHIFT)
			vec_push(&symbols->by_page,
				 symbol - symbols->all.items);
}

static size_t count_up_to(const struct symbols *symbols, u64 address)
{
	u64 page = (address >> PAGE_SHIFT) - symbols->first_page;
	const u32 *below = symbols->by_page.items;

	if (page >= symbols->by_page.count ||
	    page + 1 == symbols->by_page.count)
		return vec_count_below(&symbols->all, address + 1);
	return below[page] + count_below(symbols->all.items + below[page],
					 below[page + 1] - below[page],
					 sizeof(struct symbol), address + 1);
}

void symbols_finish(struct symbols *symbols)
{
	for (size_t i = 1; i < symbols->all.count; i++)
		if (symbols->all.items[i].address <
		    symbols->all.items[i - 1].address) {
			vec_sort(&symbols->all, by_address);
			break;
		}
	name_index_free(&symbols->by_name);
	name_index_of(&symbols->by_name, &symbols->all);
	index_pages(symbols);
}

void symbols_free(struct symbols *symbols)
{
	vec_for_each(pool, &symbols->pools)
		free(*pool);
	vec_free(&symbols->pools);
	vec_free(&symbols->all);
	vec_free(&symbols->by_page);
	name_index_free(&symbols->by_name);
	*symbols = (struct symbols){};
}

const struct symbol *symbol_below(const struct symbols *symbols, u64 address)
{
	size_t count = count_up_to(symbols, address);
	const struct symbol *symbol;

	if (!count)
		return NULL;
	symbol = &symbols->all.items[count - 1];
	while (symbol > symbols->all.items &&
	       symbol[-1].address == symbol->address)
		symbol--;
	return symbol;
}

const struct symbol *next_alias(const struct symbols *symbols,
				const struct symbol *symbol)
{
	if (symbol == vec_last(&symbols->all) ||
	    symbol[1].address != symbol->address)
		return NULL;
	return symbol + 1;
}

u64 symbol_end(const struct symbols *symbols, const struct symbol *symbol)
{
	if (symbol->size)
		return symbol->address + symbol->size;
	while (next_alias(symbols, symbol))
		symbol++;
	return symbol == vec_last(&symbols->all) ? UINT64_MAX :
						   symbol[1].address;
}

const struct symbol *symbol_named(const struct symbols *symbols,
				  const char *name, const struct symbol *after)
{
	return name_index_find(&symbols->by_name, name, after);
}

u64 symbol_address(const struct symbols *symbols, const char *name)
{
	const struct symbol *symbol = symbol_named(symbols, name, NULL);

	return symbol ? symbol->address : 0;
}

/* This is a search through all symbols, so it is only for names that are missing. */
static const struct symbol *next_renamed(const struct symbols *symbols,
					 const char *name,
					 const struct symbol *after)
{
	size_t length = strlen(name);

	for (size_t i = after ? after - symbols->all.items + 1 : 0;
	     i < symbols->all.count; i++) {
		const struct symbol *symbol = &symbols->all.items[i];

		if (*symbol->name == *name &&
		    !strncmp(symbol->name, name, length) &&
		    starts_with(symbol->name + length, ".llvm."))
			return symbol;
	}
	return NULL;
}

const struct symbol *next_static_symbol(const struct symbols *symbols,
					const char *name,
					const struct symbol *after)
{
	return symbol_named(symbols, name, NULL) ?
		       symbol_named(symbols, name, after) :
		       next_renamed(symbols, name, after);
}

const struct symbol *only_static_symbol(const struct symbols *symbols,
					const char *name)
{
	const struct symbol *symbol =
		symbols ? next_static_symbol(symbols, name, NULL) : NULL;

	return symbol && !next_static_symbol(symbols, name, symbol) ? symbol :
								      NULL;
}
