// SPDX-License-Identifier: GPL-2.0-only
#include <Zydis/Zydis.h>
#include <capstone.h>
#include <stdio.h>

#include "patch/x86/insn.h"
#include "report/disasm.h"

#define ARM64_SIZE 4

size_t instruction_size(u16 machine, const u8 *code, size_t available)
{
	struct insn insn;

	if (machine == EM_AARCH64)
		return min_u64(ARM64_SIZE, available);
	return decode_insn(code, available, &insn) ? insn.size : 1;
}

static const ZydisFormatter *x86_formatter(void)
{
	static const ZydisFormatterProperty unpadded[] = {
		ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE,
		ZYDIS_FORMATTER_PROP_DISP_PADDING,
		ZYDIS_FORMATTER_PROP_IMM_PADDING
	};
	static ZydisFormatter formatter;

	if (!formatter.func_format_instruction) {
		ZydisFormatterInit(&formatter, ZYDIS_FORMATTER_STYLE_ATT);
		ZydisFormatterSetProperty(&formatter,
					  ZYDIS_FORMATTER_PROP_HEX_UPPERCASE,
					  ZYAN_FALSE);
		ZydisFormatterSetProperty(&formatter,
					  ZYDIS_FORMATTER_PROP_IMM_SIGNEDNESS,
					  ZYDIS_SIGNEDNESS_UNSIGNED);
		ZydisFormatterSetProperty(
			&formatter, ZYDIS_FORMATTER_PROP_FORCE_RELATIVE_RIPREL,
			ZYAN_TRUE);
		for (size_t i = 0; i < sizeof(unpadded) / sizeof(unpadded[0]);
		     i++)
			ZydisFormatterSetProperty(&formatter, unpadded[i],
						  ZYDIS_PADDING_DISABLED);
	}
	return &formatter;
}

static void disassemble_x86(const u8 *code, size_t size, u64 address,
			    struct instruction *instruction)
{
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
	ZydisDecodedInstruction in;
	ZydisDecoder decoder;

	ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64,
			 ZYDIS_STACK_WIDTH_64);
	if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, code, size, &in,
						 operands)))
		return;
	/* A long NOP encodes a register too, which nobody writes. */
	if (in.mnemonic == ZYDIS_MNEMONIC_NOP && in.operand_count_visible)
		in.operand_count_visible = 1;
	ZydisFormatterFormatInstruction(
		x86_formatter(), &in, operands, in.operand_count_visible,
		instruction->text, sizeof(instruction->text), address, NULL);
	for (size_t i = 0; i < in.operand_count_visible &&
			   in.attributes & ZYDIS_ATTRIB_IS_RELATIVE;
	     i++)
		if (ZYAN_SUCCESS(ZydisCalcAbsoluteAddress(
			    &in, &operands[i], address, &instruction->target)))
			break;
}

static void disassemble_arm64(const u8 *code, size_t size, u64 address,
			      struct instruction *instruction)
{
	static csh handle;
	const char *number;
	cs_insn *insn;

	if ((!handle &&
	     cs_open(CS_ARCH_ARM64, CS_MODE_ARM, &handle) != CS_ERR_OK) ||
	    !cs_disasm(handle, code, size, address, 1, &insn))
		return;
	snprintf(instruction->text, sizeof(instruction->text), "%s%s%s",
		 insn->mnemonic, *insn->op_str ? " " : "", insn->op_str);
	number = strrchr(insn->op_str, '#');
	if (number && !strchr(insn->op_str, '['))
		instruction->target = strtoull(number + 1, NULL, 0);
	cs_free(insn, 1);
}

size_t disassemble(u16 machine, const u8 *code, size_t available, u64 address,
		   struct instruction *instruction)
{
	size_t size = instruction_size(machine, code, available);

	*instruction = (struct instruction){ .text = "(unknown)" };
	if (machine == EM_AARCH64)
		disassemble_arm64(code, size, address, instruction);
	else
		disassemble_x86(code, size, address, instruction);
	return size;
}
