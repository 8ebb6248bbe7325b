// SPDX-License-Identifier: GPL-2.0-only
#include <capstone.h>
#include <elf.h>
#include <stdio.h>

#include "output/disasm.h"

#define WORD 4

#if CS_API_MAJOR < 6
#define CS_ARCH_AARCH64 CS_ARCH_ARM64
#endif

static size_t size_of_arm64(const u8 *code, size_t available)
{
	(void)code;
	return min_u64(WORD, available);
}

/* An address is the last operand. Capstone writes '#' before it until version 6. */
static u64 address_in(const char *operands)
{
	const char *last = strrchr(operands, ' ') ?: operands;

	if (strchr(operands, '['))
		return 0;
	return strtoull(last + strspn(last, " #"), NULL, 0);
}

static void disassemble_arm64(const u8 *code, size_t size, u64 address,
			      struct instruction *instruction)
{
	static csh handle;
	cs_insn *insn;

	if ((!handle &&
	     cs_open(CS_ARCH_AARCH64, CS_MODE_ARM, &handle) != CS_ERR_OK) ||
	    !cs_disasm(handle, code, size, address, 1, &insn))
		return;
	snprintf(instruction->text, sizeof(instruction->text), "%s%s%s",
		 insn->mnemonic, *insn->op_str ? " " : "", insn->op_str);
	instruction->target = address_in(insn->op_str);
	cs_free(insn, 1);
}

const struct disassembler arm64_disassembler = {
	.machine = EM_AARCH64,
	.alignment = WORD,
	.size = size_of_arm64,
	.decode = disassemble_arm64,
};
