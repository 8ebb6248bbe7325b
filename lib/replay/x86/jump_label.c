// SPDX-License-Identifier: GPL-2.0-only
/*
 * Replays __jump_label_patch() of arch/x86/kernel/jump_label.c. A site has two bytes or
 * five, as the assembler chose.
 */
#include "replay/replay.h"
#include "replay/x86/x86.h"

static u32 site_size(const u8 *code)
{
	if (*code == OP_JMP_SHORT || is_nop_fill(code, SHORT_BRANCH_SIZE))
		return SHORT_BRANCH_SIZE;
	return *code == OP_JMP || *code == OP_TWO_BYTE ? BRANCH_SIZE : 0;
}

static void judge(struct check *check, struct object *object,
		  const struct dynamic_site *dynamic, struct site *site)
{
	u8 jump[BRANCH_SIZE] = { OP_JMP_SHORT,
				 dynamic->target -
					 (site->address + SHORT_BRANCH_SIZE) },
	   nop[BRANCH_SIZE];

	if (site->size == BRANCH_SIZE)
		make_branch(jump, OP_JMP, site->address, dynamic->target);
	make_atomic_nop(nop, site->size, model_of(check)->nop_style);
	choose_jump_label(check, object, dynamic, site, jump, nop);
}

int x86_replay_jump_labels(struct check *check, struct object *object)
{
	return add_jump_labels(check, object, site_size, judge);
}
