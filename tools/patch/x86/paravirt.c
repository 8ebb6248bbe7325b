// SPDX-License-Identifier: GPL-2.0-only
/* Calls through pv_ops become direct: by their own table, or as alternatives. */
#include "patch/x86/x86.h"

enum {
	SLOT_FIELD = 8,
	SIZE_FIELD = 9,
	ENTRY_SIZE = 16
};

static u64 nop_function(const struct check *check)
{
	return kernel_symbol(check, "nop_func") ?:
		       kernel_symbol(check, "_paravirt_nop");
}

bool x86_is_nop_function(const struct check *check, u64 function)
{
	return function == nop_function(check);
}

void x86_vote_on_slot(struct check *check, const struct object *object,
		      u64 site, u64 slot, ballot_box *box)
{
	const u8 *live = object_live(object, site, INDIRECT_CALL_SIZE);
	u64 function;

	if (!live || state_read(check->state, slot, sizeof(u64), &function))
		return;
	function = x86_unpadded_callee(check, branch_target(live, site));
	if (*live == OP_CALL && is_function(check, function))
		vote(box, slot, function, 1);
	else if (is_nop_fill(live, INDIRECT_CALL_SIZE))
		vote(box, slot, nop_function(check), 1);
}

u64 x86_slot_value(struct check *check, u64 slot, const ballot_box *box,
		   enum checked *checked)
{
	u64 function;

	if (!state_read(check->state, slot, sizeof(u64), &function)) {
		*checked = BY_FORM;
		function = initial_pointer(check, check->kernel, slot);
		vote_result(box, slot, &function);
	}
	return function					?:
		       kernel_symbol(check, "BUG_func") ?:
		       kernel_symbol(check, "paravirt_BUG");
}

static u64 slot_of(const struct check *check, const struct table *table,
		   size_t index)
{
	return kernel_symbol(check, "pv_ops") +
	       table_entry(table, index)[SLOT_FIELD] * sizeof(u64);
}

static void replay_site(struct check *check, struct object *object,
			const struct table *table, size_t index,
			const ballot_box *box)
{
	struct cause cause = { MECH_PARAVIRT, BY_STATE, NULL };
	u64 site = initial_pointer(check, object, table_address(table, index));
	u64 function = x86_slot_value(check, slot_of(check, table, index), box,
				      &cause.checked);
	u8 code[MAX_SITE], size = table_entry(table, index)[SIZE_FIELD],
			   used = 0;

	if (!x86_is_nop_function(check, function) && size >= BRANCH_SIZE) {
		make_branch(code, OP_CALL, site, function);
		used = BRANCH_SIZE;
	}
	make_nops(code + used, size - used);
	cause.detail = address_name(check->verdict, function);
	object_patch(object, site, code, size, cause);
}

int x86_replay_paravirt(struct check *check, struct object *object)
{
	static const struct table_name name = { ".parainstructions",
						"__parainstructions",
						"__parainstructions_end" };
	ballot_box box = {};
	struct table table;

	/* The last entry need not be padded to its full size. */
	if (find_table(object, name, 1, &table))
		return -1;
	if (table.count % ENTRY_SIZE && table.count % ENTRY_SIZE <= SIZE_FIELD)
		return unknown_table(name.section);
	table.count = align_up(table.count, ENTRY_SIZE) / ENTRY_SIZE;
	table.entry_size = ENTRY_SIZE;

	for (size_t i = 0; i < table.count; i++)
		x86_vote_on_slot(check, object,
				 initial_pointer(check, object,
						 table_address(&table, i)),
				 slot_of(check, &table, i), &box);
	count_votes(&box);
	for (size_t i = 0; i < table.count; i++)
		replay_site(check, object, &table, i, &box);
	vec_free(&box);
	return 0;
}
