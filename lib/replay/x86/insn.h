/* SPDX-License-Identifier: GPL-2.0-only */
/* Reading and writing the few x86 instructions that patching deals in. */
#ifndef REPLAY_X86_INSN_H
#define REPLAY_X86_INSN_H

#include "common/portable.h"

enum {
	OP_TWO_BYTE = 0x0f,
	OP_CS = 0x2e,
	OP_REX_B = 0x41,
	OP_OPERAND_SIZE = 0x66,
	OP_NOP = 0x90,
	OP_RET = 0xc3,
	OP_INT3 = 0xcc,
	OP_CALL = 0xe8,
	OP_JMP = 0xe9,
	OP_JMP_SHORT = 0xeb,
};

#define BRANCH_SIZE 5
#define SHORT_BRANCH_SIZE 2
#define ENDBR 0xfa1e0ff3
#define ENDBR_SIZE 4
/* The NOP that replaces an unused ENDBR. It changed in Linux 6.18. */
#define OLDER_SEAL 0x001f0f66
#define NEWER_SEAL 0xd6401f0f
#define INDIRECT_CALL_SIZE 6
/* A table gives a site's length in one byte. */
#define MAX_SITE 256

struct insn {
	u8 size;
	bool is_nop;
	/* A branch's distance or a RIP-relative displacement, if @relative_size is not 0. */
	u8 relative_at;
	u8 relative_size;
	s32 relative;
};

bool decode_insn(const u8 *code, size_t available, struct insn *insn);

static inline bool is_long_jcc(const u8 *code)
{
	return code[0] == OP_TWO_BYTE && (code[1] & 0xf0) == 0x80;
}

/* @code is five bytes at @address: an opcode and a 32-bit distance. */
void make_branch(u8 *code, u8 opcode, u64 address, u64 target);
u64 branch_target(const u8 *code, u64 address);

/* How a kernel's optimize_nops() rewrites a run of NOPs. */
enum nop_style {
	/* Up to Linux 5.12, on some CPUs: as the next, but made of 0x66 and 0x90. */
	K8_NOPS,
	/* Up to Linux 6.4: single-byte NOPs become NOPs of at most 8 bytes. */
	SHORT_NOPS,
	/* Any NOPs become one of up to 11 bytes, or else a jump over breakpoints. */
	LONG_NOPS,
	/* Linux 6.5 to 6.9: the same, but a jump over just those NOPs is merged too. */
	LONG_NOPS_WITH_JUMP,
};

static inline bool has_long_nops(enum nop_style style)
{
	return style > SHORT_NOPS;
}

/* Fills it as add_nops() does, in pieces of at most 8 bytes. */
void make_nops(u8 *code, size_t size, enum nop_style style);
/* One instruction, as is needed at a site that changes while it may run. */
void make_atomic_nop(u8 *code, size_t size, enum nop_style style);
/* Whether it is the one NOP that compilers use for that size. */
bool is_nop_fill(const u8 *code, size_t size);
void merge_nops(u8 *code, size_t size, enum nop_style style);

/*
 * For code that was copied @from one address @to another: re-aims each branch and
 * operand that points outside its first @source_size bytes.
 */
void move_code(u8 *code, size_t size, size_t source_size, u64 from, u64 to);

#endif
