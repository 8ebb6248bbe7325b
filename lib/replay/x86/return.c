// SPDX-License-Identifier: GPL-2.0-only
/*
 * Replays apply_returns() of arch/x86/kernel/alternative.c. Each return is compiled as
 * a jump to __x86_return_thunk. At boot it becomes a plain return, or a jump to the
 * thunk that this CPU needs.
 */
#include "replay/x86/x86.h"

/* Enough sites to find the thunk, whatever few of them are wrong. */
#define SAMPLE 1024

static const struct table_kind return_sites = {
	.name = { ".return_sites", "__return_sites", "__return_sites_end" },
	.comes_with = "__static_call_fixup",
};

void x86_make_return(const struct check *check, u64 site, u8 *code)
{
	const struct x86_model *model = model_of(check);

	if (model->return_thunk &&
	    !(model->return_thunk_by_address && site & 0x20)) {
		make_branch(code, OP_JMP, site, model->return_thunk);
	} else {
		memset(code, OP_INT3, BRANCH_SIZE);
		code[0] = OP_RET;
	}
}

static bool is_return_thunk(const struct check *check, u64 address)
{
	const struct symbols *symbols = &check->kernel->symbols;

	for (const struct symbol *symbol = symbol_below(symbols, address);
	     symbol && symbol->address == address;
	     symbol = next_alias(symbols, symbol))
		if (symbol->function &&
		    (strstr(symbol->name, "_return_thunk") ||
		     !strcmp(symbol->name, "__x86_return_skl")))
			return true;
	return false;
}

/*
 * Only sites in the lower half of a cache line vote, because against ITS the others
 * are plain returns. Returns 0 if no thunk is in use.
 */
static u64 elect_thunk(const struct check *check,
		       const struct site_table *table)
{
	ballot_box box = {};

	for (size_t i = 0; i < table->count; i += table->count / SAMPLE + 1) {
		u64 site = site_at(table, i);
		const u8 *live = object_live(check->kernel, site, BRANCH_SIZE);

		if (live && !(site & 0x20))
			vote(&box, 0,
			     *live == OP_JMP && is_return_thunk(
							check,
							branch_target(live,
								      site)) ?
				     branch_target(live, site) :
				     0,
			     1);
	}
	return elect(&box, 0);
}

static void choose_thunk(struct check *check, const struct site_table *table)
{
	struct x86_model *model = model_of(check);
	bool wanted;

	if (!x86_read_feature(&model->features, FEATURE_RETHUNK, &wanted) ||
	    (wanted && !state_variable(check->state, "x86_return_thunk",
				       &model->return_thunk))) {
		model->return_checked = BY_FORM;
		model->return_thunk = elect_thunk(check, table);
	}
	model->return_thunk_by_address =
		model->return_thunk == kernel_symbol(check, "its_return_thunk");
	model->return_detail =
		address_name(check->verdict, model->return_thunk);
}

/* Returns 0 if the site is no jump to @target. Clang gives some jumps a CS prefix. */
static u32 size_of_jump(const struct object *object, u64 site, u64 target)
{
	const u8 *first = object_bytes(object, site, 1);
	u32 prefix = first && *first == OP_CS;
	const u8 *jump = object_bytes(object, site + prefix, BRANCH_SIZE);

	return jump && *jump == OP_JMP &&
			       branch_target(jump, site + prefix) == target ?
		       prefix + BRANCH_SIZE :
		       0;
}

int x86_replay_returns(struct check *check, struct object *object)
{
	const struct x86_model *model = model_of(check);
	u64 compiled_thunk = kernel_symbol(check, "__x86_return_thunk");
	struct site_table table;

	if (open_table(object, check->types, &return_sites, &table))
		return -1;
	if (table.count && !compiled_thunk)
		return fail(
			"it has return sites, but the kernel's kallsyms lacks their thunk");
	if (object == check->kernel)
		choose_thunk(check, &table);
	for_each_local_site(i, site, object, &table) {
		u32 size = size_of_jump(object, site, compiled_thunk);
		u8 code[BRANCH_SIZE + 1] = { [BRANCH_SIZE] = OP_INT3 };

		if (!size)
			continue;
		x86_make_return(check, site, code);
		object_patch(object, site, code, size,
			     (struct cause){ MECH_RETURN, model->return_checked,
					     *code == OP_RET ?
						     "plain return" :
						     model->return_detail });
	}
	return 0;
}
