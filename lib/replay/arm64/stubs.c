// SPDX-License-Identifier: GPL-2.0-only
/* Replays arch_prepare_ss_slot(): the probed instruction, then a breakpoint. */
#include "replay/arm64/arm64.h"
#include "replay/arm64/insn.h"
#include "replay/replay.h"

#define BRK_AFTER_STEP 0xd42000c0

bool arm64_replay_stub(struct check *check, const struct code_stub *stub,
		       u8 *code)
{
	if (stub->kind != STUB_STEP || stub->size != 2 * A64_SIZE ||
	    copy_unprobed(check, stub->target, code, A64_SIZE) != A64_SIZE)
		return false;
	put_number(code + A64_SIZE, BRK_AFTER_STEP, A64_SIZE);
	return true;
}
