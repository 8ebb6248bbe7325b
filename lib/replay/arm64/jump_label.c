// SPDX-License-Identifier: GPL-2.0-only
/* Replays arch_jump_label_transform() of arch/arm64/kernel/jump_label.c. */
#include "replay/arm64/arm64.h"
#include "replay/replay.h"

static u32 site_size(const u8 *code)
{
	(void)code;
	return A64_SIZE;
}

static void judge(struct check *check, struct object *object,
		  const struct dynamic_site *dynamic, struct site *site)
{
	u32 jump = a64_branch(A64_B, site->address, dynamic->target),
	    nop = A64_NOP;

	choose_jump_label(check, object, dynamic, site, &jump, &nop);
}

int arm64_replay_jump_labels(struct check *check, struct object *object)
{
	return add_jump_labels(check, object, site_size, judge);
}
