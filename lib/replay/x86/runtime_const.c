// SPDX-License-Identifier: GPL-2.0-only
/*
 * Replays __runtime_fixup_ptr() and its kin in asm/runtime-const.h. A site is the
 * immediate operand of an instruction.
 */
#include "replay/replay.h"
#include "replay/x86/x86.h"

static u64 get_immediate(const u8 *site, u32 size)
{
	return get_number(site, size);
}

static void put_immediate(u8 *site, u64 value, u32 size)
{
	put_number(site, value, size);
}

int x86_replay_constants(struct check *check, struct object *object)
{
	static const struct runtime_const_kind kinds[] = {
		{ "ptr", 8, 8, get_immediate, put_immediate },
		{ "mask", 4, 4, get_immediate, put_immediate },
		{ "shift", 1, 1, get_immediate, put_immediate },
		{},
	};

	return replay_runtime_consts(check, object, kinds);
}
