// SPDX-License-Identifier: GPL-2.0-only
/*
 * Replays apply_paravirt() of arch/x86/kernel/alternative.c, which turns each call
 * through pv_ops into a direct one. Since Linux 6.8 those calls are alternatives, and
 * alternative.c asks here for their targets.
 */
#include "replay/x86/x86.h"

static u64 nop_function(const struct check *check)
{
	return kernel_symbol(check, "nop_func") ?:
		       kernel_symbol(check, "_paravirt_nop");
}

/* What a call through an empty slot goes to. */
static u64 bug_function(const struct check *check)
{
	return kernel_symbol(check, "BUG_func") ?:
		       kernel_symbol(check, "paravirt_BUG");
}

bool x86_is_nop_function(const struct pv_slots *slots, u64 function)
{
	return function == nop_function(slots->check);
}

/* Writes what the site holds if its slot points at @function. */
static void make_site(const struct pv_slots *slots, struct paravirt_site entry,
		      u64 function, bool native, u8 *code)
{
	const struct check *check = slots->check;
	u32 used = x86_inlines_paravirt(check) ?
			   x86_inline_paravirt(check, entry.site, function,
					       native, code) :
			   0;

	if (!used && !x86_is_nop_function(slots, function)) {
		make_branch(code, OP_CALL, entry.site, function);
		used = BRANCH_SIZE;
	}
	if (used > entry.size)
		used = 0;
	make_nops(code + used, entry.size - used, model_of(check)->nop_style);
}

static bool stands_for(const struct pv_slots *slots, struct paravirt_site entry,
		       const u8 *live, u64 function)
{
	u8 code[MAX_SITE];

	make_site(slots, entry, function, true, code);
	return !memcmp(live, code, entry.size);
}

void x86_vote_on_slot(struct pv_slots *slots, const struct object *object,
		      struct paravirt_site entry)
{
	const u8 *live = object_live(object, entry.site,
				     max_u64(entry.size, BRANCH_SIZE));
	struct check *check = slots->check;
	u64 function, initial;

	if (!live ||
	    state_read(check->state, entry.slot, sizeof(u64), &function))
		return;
	function = x86_unpadded_callee(check, branch_target(live, entry.site));
	initial = initial_pointer(check, check->kernel, entry.slot);
	if (is_function(check, function) &&
	    (*live == OP_CALL || stands_for(slots, entry, live, function)))
		vote(&slots->votes, entry.slot, function, 1);
	else if (stands_for(slots, entry, live, nop_function(check)))
		vote(&slots->votes, entry.slot, nop_function(check), 1);
	else if (stands_for(slots, entry, live, initial))
		vote(&slots->votes, entry.slot, initial, 1);
}

/* Kernels that inline have the function that patches their sites in the first slot. */
static void vote_on_patcher(struct pv_slots *slots, const struct object *object,
			    struct paravirt_site entry)
{
	const u8 *live = object_live(object, entry.site, entry.size);
	struct check *check = slots->check;
	u64 initial = initial_pointer(check, check->kernel, entry.slot);

	if (live && x86_shows_native_patch(check, initial))
		vote(&slots->votes, kernel_symbol(check, "pv_ops"),
		     kernel_symbol(check,
				   stands_for(slots, entry, live, initial) ?
					   "native_patch" :
					   "paravirt_patch_default"),
		     1);
}

u64 x86_slot_value(const struct pv_slots *slots, u64 slot,
		   enum checked *checked)
{
	struct check *check = slots->check;
	u64 function;

	if (!state_read(check->state, slot, sizeof(u64), &function)) {
		*checked = BY_FORM;
		function = initial_pointer(check, check->kernel, slot);
		vote_result(&slots->votes, slot, &function);
	}
	return function ?: bug_function(check);
}

static void replay_site(const struct pv_slots *slots, struct object *object,
			struct paravirt_site entry)
{
	struct cause cause = { MECH_PARAVIRT, BY_STATE, NULL };
	u64 function = x86_slot_value(slots, entry.slot, &cause.checked);
	u8 code[MAX_SITE];

	make_site(slots, entry, function,
		  model_of(slots->check)->native_paravirt, code);
	cause.detail = address_name(slots->check->verdict, function);
	object_patch(object, entry.site, code, entry.size, cause);
}

int x86_replay_paravirt(struct check *check, struct object *object)
{
	struct pv_slots slots = { .check = check };
	bool asks_patcher = object == check->kernel &&
			    x86_inlines_paravirt(check);
	struct site_table table;
	enum checked ignored;

	if (open_table_in(&model_of(check)->paravirt_layout, object,
			  check->types, &x86_paravirt_sites, &table))
		return -1;
	if (table.count && !kernel_symbol(check, "pv_ops"))
		return fail(
			"it has paravirt sites, but the kernel's kallsyms lacks pv_ops");
	for (size_t i = 0; i < table.count; i++) {
		struct paravirt_site entry =
			paravirt_site_at(check, object, &table, i);

		x86_vote_on_slot(&slots, object, entry);
		if (asks_patcher)
			vote_on_patcher(&slots, object, entry);
	}
	count_votes(&slots.votes);
	if (asks_patcher)
		model_of(check)->native_paravirt =
			x86_slot_value(&slots, kernel_symbol(check, "pv_ops"),
				       &ignored) ==
			kernel_symbol(check, "native_patch");
	for (size_t i = 0; i < table.count; i++)
		replay_site(&slots, object,
			    paravirt_site_at(check, object, &table, i));
	vec_free(&slots.votes);
	return 0;
}
