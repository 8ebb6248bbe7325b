// SPDX-License-Identifier: GPL-2.0-only
#include "output/disasm.h"
#include "util/memory.h"

static const struct disassembler *const disassemblers[] = {
	&x86_disassembler, &arm64_disassembler
};

static const struct disassembler *disassembler_for(u16 machine)
{
	for (size_t i = 0; i < ARRAY_SIZE(disassemblers); i++)
		if (disassemblers[i]->machine == machine)
			return disassemblers[i];
	return NULL;
}

size_t instruction_alignment(u16 machine)
{
	const struct disassembler *disassembler = disassembler_for(machine);

	return disassembler ? disassembler->alignment : 1;
}

size_t instruction_size(u16 machine, const u8 *code, size_t available)
{
	const struct disassembler *disassembler = disassembler_for(machine);

	return disassembler ? disassembler->size(code, available) : 1;
}

size_t disassemble(u16 machine, const u8 *code, size_t available, u64 address,
		   struct instruction *instruction)
{
	const struct disassembler *disassembler = disassembler_for(machine);
	size_t size = instruction_size(machine, code, available);

	*instruction = (struct instruction){ .text = "(unknown)" };
	if (disassembler)
		disassembler->decode(code, size, address, instruction);
	return size;
}
