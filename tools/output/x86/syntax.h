/* SPDX-License-Identifier: GPL-2.0-only */
/* objdump's spelling of an instruction that Zydis has decoded. */
#ifndef OUTPUT_X86_SYNTAX_H
#define OUTPUT_X86_SYNTAX_H

#include <Zydis/Zydis.h>

#include "output/disasm.h"

struct decoded {
	ZydisDecodedInstruction in;
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
	u64 address;
};

/* Returns false for AVX-512, which Zydis's own formatter must print. */
bool spell_as_objdump(const struct decoded *decoded,
		      struct instruction *instruction);

#endif
