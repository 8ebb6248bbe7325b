// SPDX-License-Identifier: GPL-2.0-only
/*
 * Replays __runtime_fixup_ptr() and its kin in asm/runtime-const.h. A pointer goes into
 * a MOVZ and three MOVK, a shift into one LSR, and a mask into one UBFX.
 */
#include "replay/arm64/arm64.h"
#include "replay/replay.h"

static u64 get_pointer(const u8 *site, u32 size)
{
	u32 code[4];

	return a64_wide_value(memcpy(code, site, size));
}

static void put_pointer(u8 *site, u64 value, u32 size)
{
	for (u32 at = 0; at < size; at += A64_SIZE, value >>= 16)
		put_number(site + at,
			   a64_with_field(get32(site + at), 5, 16, value),
			   A64_SIZE);
}

static u64 get_shift(const u8 *site, u32 size)
{
	return a64_field(get_number(site, size), 16, 6);
}

static void put_shift(u8 *site, u64 value, u32 size)
{
	put_number(site, a64_with_field(get32(site), 16, 6, value), size);
}

/* A mask is a run of low bits, and the instruction holds the highest one's number. */
static u64 get_mask(const u8 *site, u32 size)
{
	return (2ULL << a64_field(get_number(site, size), 10, 5)) - 1;
}

static void put_mask(u8 *site, u64 value, u32 size)
{
	u32 highest = 31 - __builtin_clz(value | 1);

	put_number(site, a64_with_field(get32(site), 10, 6, highest), size);
}

int arm64_replay_constants(struct check *check, struct object *object)
{
	static const struct runtime_const_kind kinds[] = {
		{ "ptr", 8, 4 * A64_SIZE, get_pointer, put_pointer },
		{ "shift", 1, A64_SIZE, get_shift, put_shift },
		{ "mask", 4, A64_SIZE, get_mask, put_mask },
		{},
	};

	return replay_runtime_consts(check, object, kinds);
}
