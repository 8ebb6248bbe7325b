/* SPDX-License-Identifier: GPL-2.0-only */
/* Instructions as text, in the syntax of objdump. */
#ifndef OUTPUT_DISASM_H
#define OUTPUT_DISASM_H

#include <Zydis/Zydis.h>

#include "common/portable.h"

#define LONGEST_INSTRUCTION 15

struct instruction {
	u64 target; /* the address that it names, or 0 */
	char text[200];
};

/* What each architecture's folder provides. */
struct disassembler {
	u16 machine;
	size_t alignment;
	size_t (*size)(const u8 *code, size_t available);
	/* Leaves @instruction as it is if the bytes are none. */
	void (*decode)(const u8 *code, size_t size, u64 address,
		       struct instruction *instruction);
};

extern const struct disassembler x86_disassembler, arm64_disassembler;

size_t instruction_alignment(u16 machine);
/* Both return its size; a byte that starts no instruction counts as one. */
size_t instruction_size(u16 machine, const u8 *code, size_t available);
size_t disassemble(u16 machine, const u8 *code, size_t available, u64 address,
		   struct instruction *instruction);

/* x86/syntax.c: objdump's spelling of an instruction that Zydis has decoded. */

struct decoded {
	ZydisDecodedInstruction in;
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
	u64 address;
};

/* Returns false for AVX-512, which Zydis's own formatter must print. */
bool spell_as_objdump(const struct decoded *decoded,
		      struct instruction *instruction);

#endif
