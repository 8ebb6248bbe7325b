/* SPDX-License-Identifier: GPL-2.0-only */
/* The fields of the few arm64 instructions that linking and patching write. */
#ifndef REPLAY_ARM64_INSN_H
#define REPLAY_ARM64_INSN_H

#include "common/portable.h"

#define A64_SIZE 4
#define A64_PAGE 4096
#define A64_NOP 0xd503201fU
#define A64_B 0x14000000U
#define A64_BL 0x94000000U
#define A64_ADRP 0x90000000U
#define A64_ADD 0x91000000U
#define A64_MOVZ 0xd2800000U
#define A64_MOVK 0xf2800000U
#define A64_KPROBE 0xd4200080U
#define A64_REGISTER_MASK 0x1f

static inline u32 a64_field(u32 insn, int shift, int bits)
{
	return insn >> shift & ((1U << bits) - 1);
}

static inline s64 a64_signed(u64 value, int bits)
{
	return (s64)(value << (64 - bits)) >> (64 - bits);
}

static inline u32 a64_with_field(u32 insn, int shift, int bits, u64 value)
{
	u32 mask = ((1U << bits) - 1) << shift;

	return (insn & ~mask) | (value << shift & mask);
}

/* ADR counts bytes and ADRP pages; both keep the low two bits apart. */
static inline s64 a64_adr_offset(u32 insn)
{
	return a64_signed(a64_field(insn, 5, 19) << 2 | a64_field(insn, 29, 2),
			  21);
}

static inline u32 a64_with_adr_offset(u32 insn, u64 offset)
{
	return a64_with_field(a64_with_field(insn, 29, 2, offset), 5, 19,
			      offset >> 2);
}

static inline u64 a64_adrp_target(u32 insn, u64 address)
{
	return (address / A64_PAGE + a64_adr_offset(insn)) * A64_PAGE;
}

static inline u32 a64_with_adrp_target(u32 insn, u64 address, u64 target)
{
	return a64_with_adr_offset(insn,
				   target / A64_PAGE - address / A64_PAGE);
}

static inline bool a64_reaches(u64 address, u64 target)
{
	return (s64)(target - address) == a64_signed(target - address, 28);
}

/* For B and BL. */
static inline u32 a64_branch(u32 opcode, u64 address, u64 target)
{
	return a64_with_field(opcode, 0, 26, (target - address) / A64_SIZE);
}

static inline u64 a64_branch_target(u32 insn, u64 address)
{
	return address + a64_signed(insn, 26) * A64_SIZE;
}

static inline bool a64_is_call(u32 insn)
{
	return (insn & 0xfc000000) == A64_BL;
}

/* A 64-bit value as the immediates of one MOVZ and three MOVK. */
static inline u64 a64_wide_value(const u32 *code)
{
	u64 value = 0;

	for (int i = 0; i < 4; i++)
		value |= (u64)a64_field(code[i], 5, 16) << 16 * i;
	return value;
}

#endif
