// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>

#include "source/source.h"

/* Ten times any kernel's; they bound what a damaged note can ask for. */
#define MAX_NAME_BYTES (64 << 20)
#define MAX_SYMBOLS (8 << 20)
#define MAX_SEARCHED (256 << 20)

#define PAGE 4096
#define NOT_SAID "its VMCOREINFO does not say where kallsyms is"

struct places {
	u64 stext, count, base, names, tokens, token_index, offsets;
};

static bool find_places(const char *info, struct places *at)
{
	vmcoreinfo_number(info, "SYMBOL(kallsyms_relative_base)", &at->base);
	return vmcoreinfo_number(info, "SYMBOL(_stext)", &at->stext) &&
	       vmcoreinfo_number(info, "SYMBOL(kallsyms_num_syms)",
				 &at->count) &&
	       vmcoreinfo_number(info, "SYMBOL(kallsyms_names)", &at->names) &&
	       vmcoreinfo_number(info, "SYMBOL(kallsyms_token_table)",
				 &at->tokens) &&
	       vmcoreinfo_number(info, "SYMBOL(kallsyms_token_index)",
				 &at->token_index) &&
	       vmcoreinfo_number(info, "SYMBOL(kallsyms_offsets)",
				 &at->offsets);
}

static bool read_blob(struct live *live, u64 address, size_t size,
		      struct blob *blob)
{
	*blob = blob_new(size);
	return live_read(live, address, blob->bytes, size);
}

static bool read_tables(struct live_symbols *symbols, struct live *live,
			const struct places *at)
{
	struct ksyms *table = &symbols->table;
	u64 index_at = at->token_index - at->names;

	if (index_at > MAX_NAME_BYTES || index_at % sizeof(u16) ||
	    at->tokens - at->names > index_at ||
	    !live_read(live, at->count, &table->count, sizeof(table->count)) ||
	    table->count > MAX_SYMBOLS ||
	    (at->base &&
	     !live_read(live, at->base, &table->base, sizeof(table->base))) ||
	    !read_blob(live, at->names, index_at + KSYMS_TOKENS * sizeof(u16),
		       &symbols->names) ||
	    !read_blob(live, at->offsets, table->count * sizeof(s32),
		       &symbols->offsets))
		return false;
	table->names = symbols->names.bytes;
	table->tokens = (const char *)table->names + (at->tokens - at->names);
	table->token_index = (const u16 *)(table->names + index_at);
	table->offsets = (const s32 *)symbols->offsets.bytes;
	table->offsets_address = at->offsets;
	return true;
}

/*
 * Only x86 gives its image's size. Elsewhere the image of a running kernel can hold a
 * hypervisor, which must not be read, and only kallsyms would tell where it is.
 */
static bool may_search(const struct live *live)
{
	u64 size;

	return !live->running ||
	       vmcoreinfo_number(live->vmcoreinfo, "NUMBER(KERNEL_IMAGE_SIZE)",
				 &size);
}

/* Freed pages between a kernel's sections can hold anything, so one find is not enough. */
static int find_only_tables(struct ksyms *table, struct ksyms_haystack in)
{
	struct ksyms other;
	size_t used;

	if (!ksyms_search(table, &in))
		return fail(NOT_SAID ", and a search did not find it");
	used = ((const u8 *)table->token_index - in.bytes) & -sizeof(u64);
	in.bytes += used;
	in.address += used;
	in.size -= used;
	return ksyms_search(&other, &in) ? fail("it has two kallsyms tables") :
					   0;
}

/* If the source does not say, they lie between the code and the variables. */
static int find_constants(const struct live *live, u64 stext,
			  struct vp_range *constants)
{
	u64 variable;

	vec_for_each(range, &live->ranges)
		if (!strcmp(range->name, ".rodata")) {
			*constants =
				(struct vp_range){ range->start, range->size };
			return 0;
		}
	if (!vmcoreinfo_number(live->vmcoreinfo, "SYMBOL(init_uts_ns)",
			       &variable))
		return fail(NOT_SAID);
	if (!may_search(live))
		return fail(
			NOT_SAID
			", and a search could touch a hypervisor. Load the module vmlinux_proc instead");
	*constants = (struct vp_range){ stext, variable - stext };
	return 0;
}

/* There are holes between a kernel's sections, so a read that fails is no failure. */
static int search_tables(struct live_symbols *symbols, struct live *live)
{
	struct blob *image = &symbols->names;
	struct vp_range constants = {};
	u64 stext;

	if (!live->vmcoreinfo ||
	    !vmcoreinfo_number(live->vmcoreinfo, "SYMBOL(_stext)", &stext))
		return fail(NOT_SAID);
	if (find_constants(live, stext, &constants))
		return -1;
	*image = blob_new(min_u64(constants.size, MAX_SEARCHED));
	for (size_t at = 0; at < image->size; at += PAGE) {
		size_t size = min_u64(PAGE, image->size - at);

		if (!live->ops->read(live, constants.start + at,
				     image->bytes + at, size))
			memset(image->bytes + at, 0, size);
	}
	return find_only_tables(
		&symbols->table,
		(struct ksyms_haystack){ image->bytes, image->size,
					 constants.start, 0, "_stext", stext });
}

int live_symbols_read(struct live_symbols *symbols, struct live *live)
{
	struct places at = {};
	const char *fault;

	*symbols = (struct live_symbols){};
	if (!live->vmcoreinfo || !find_places(live->vmcoreinfo, &at))
		return search_tables(symbols, live);
	if (!read_tables(symbols, live, &at))
		return live->failure ?
			       fail("%s", live->failure) :
			       fail("its kallsyms is not where its VMCOREINFO says");
	fault = ksyms_init(&symbols->table, at.stext);
	return fault ? fail("its kallsyms is damaged: %s", fault) : 0;
}

void live_symbols_free(struct live_symbols *symbols)
{
	blob_free(&symbols->names);
	blob_free(&symbols->offsets);
}

void live_symbols_find(const struct live_symbols *symbols,
		       const char *const *names, u64 *addresses, size_t count)
{
	const struct ksyms *table = &symbols->table;
	char text[KSYMS_TEXT_SIZE];

	for (struct ksym at = {}; at.index < table->count;
	     ksyms_next(table, &at)) {
		const char *name = ksyms_name(table, &at, text);

		for (size_t i = 0; i < count; i++)
			if (*name == *names[i] && !strcmp(name, names[i]))
				addresses[i] = ksyms_address(table, at.index);
	}
}

void live_symbols_visit(const struct live_symbols *symbols,
			symbol_visitor *visit, void *context)
{
	const struct ksyms *table = &symbols->table;
	char text[KSYMS_TEXT_SIZE];

	for (struct ksym at = {}; at.index < table->count;
	     ksyms_next(table, &at)) {
		const char *name = ksyms_name(table, &at, text);

		visit(context,
		      &(struct live_symbol){
			      name, ksyms_address(table, at.index),
			      ksyms_size(table, at.index), isupper((u8)text[0]),
			      tolower((u8)text[0]) == 't' || text[0] == 'W' });
	}
}
