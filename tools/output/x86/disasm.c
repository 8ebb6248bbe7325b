// SPDX-License-Identifier: GPL-2.0-only
#include <elf.h>

#include "output/disasm.h"
#include "replay/x86/insn.h"
#include "util/memory.h"
#include "util/util.h"

#define CODE(bytes) bytes, sizeof(bytes) - 1

/* These and near branches make up nine tenths of a whole listing. */
static const struct common {
	const char *code;
	size_t size;
	const char *text;
} common[] = {
	{ CODE("\xcc"), "int3" },
	{ CODE("\xc3"), "ret" },
	{ CODE("\x90"), "nop" },
	{ CODE("\x0f\x1f\x44\0\0"), "nopl 0x0(%rax,%rax,1)" },
	{ CODE("\xf3\x0f\x1e\xfa"), "endbr64" },
	{ CODE("\x66\x0f\x1f\0"), "nopw (%rax)" },
};

static const struct common *common_at(const u8 *code, size_t available)
{
	for (const struct common *row = common;
	     row < common + ARRAY_SIZE(common); row++)
		if (row->size <= available && *code == (u8)*row->code &&
		    !memcmp(code, row->code, row->size))
			return row;
	return NULL;
}

static bool is_near_branch(const u8 *code, size_t available)
{
	return available >= BRANCH_SIZE &&
	       (*code == OP_CALL || *code == OP_JMP);
}

static size_t size_of_x86(const u8 *code, size_t available)
{
	const struct common *known = common_at(code, available);
	struct insn insn;

	if (known || is_near_branch(code, available))
		return known ? known->size : BRANCH_SIZE;
	return decode_insn(code, available, &insn) ? insn.size : 1;
}

static void spell_as_zydis(const struct decoded *decoded,
			   struct instruction *instruction)
{
	ZydisFormatter formatter;

	ZydisFormatterInit(&formatter, ZYDIS_FORMATTER_STYLE_ATT);
	ZydisFormatterSetProperty(
		&formatter, ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, ZYAN_FALSE);
	ZydisFormatterFormatInstruction(
		&formatter, &decoded->in, decoded->operands,
		decoded->in.operand_count_visible, instruction->text,
		sizeof(instruction->text), decoded->address, NULL);
}

static void decode_with_zydis(const u8 *code, size_t size, u64 address,
			      struct instruction *instruction)
{
	struct decoded decoded = { .address = address };
	const ZydisDecodedInstruction *in = &decoded.in;
	ZydisDecoder decoder;

	ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64,
			 ZYDIS_STACK_WIDTH_64);
	if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(
		    &decoder, code, size, &decoded.in, decoded.operands)))
		return;
	for (size_t i = 0; i < in->operand_count_visible &&
			   in->attributes & ZYDIS_ATTRIB_IS_RELATIVE;
	     i++)
		if (ZYAN_SUCCESS(ZydisCalcAbsoluteAddress(
			    in, &decoded.operands[i], address,
			    &instruction->target)))
			break;
	if (!spell_as_objdump(&decoded, instruction))
		spell_as_zydis(&decoded, instruction);
}

static void disassemble_x86(const u8 *code, size_t size, u64 address,
			    struct instruction *instruction)
{
	const struct common *known = common_at(code, size);

	if (known) {
		memcpy(instruction->text, known->text, strlen(known->text) + 1);
	} else if (is_near_branch(code, size)) {
		instruction->target = branch_target(code, address);
		*put_hex(stpcpy(instruction->text,
				*code == OP_CALL ? "call 0x" : "jmp 0x"),
			 instruction->target, 1) = '\0';
	} else {
		decode_with_zydis(code, size, address, instruction);
	}
}

const struct disassembler x86_disassembler = {
	.machine = EM_X86_64,
	.alignment = 1,
	.size = size_of_x86,
	.decode = disassemble_x86,
};
