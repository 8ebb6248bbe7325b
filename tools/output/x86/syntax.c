// SPDX-License-Identifier: GPL-2.0-only
/*
 * Zydis's AT&T syntax is its own: "jz", "movzxb", "(%rax,%rax)". Listings are read beside
 * objdump's, gdb's and perf's, so we print as they do. Their library is not for GPLv2 code.
 */
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "output/disasm.h"
#include "util/memory.h"
#include "util/util.h"

struct spelling {
	const char *zydis;
	const char *objdump;
};

static const struct spelling mnemonics[] = {
	{ "cbw", "cbtw" },
	{ "cwde", "cwtl" },
	{ "cdqe", "cltq" },
	{ "cwd", "cwtd" },
	{ "cdq", "cltd" },
	{ "cqo", "cqto" },
	{ "pushfq", "pushf" },
	{ "popfq", "popf" },
	{ "iretd", "iret" },
	{ "movsxd", "movslq" },
	{ "mwait", "mwait %eax,%ecx" },
	{ "mwaitx", "mwaitx %eax,%ecx,%ebx" },
	{ "monitor", "monitor %rax,%ecx,%edx" },
	{ "monitorx", "monitorx %rax,%ecx,%edx" },
};

static const struct spelling conditions[] = {
	{ "z", "e" },	{ "nz", "ne" }, { "nb", "ae" },
	{ "nbe", "a" }, { "nl", "ge" }, { "nle", "g" },
};

static const char *respell(const char *name, const struct spelling *table,
			   size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (!strcmp(name, table[i].zydis))
			return table[i].objdump;
	return name;
}

PRINTF_LIKE(2)
static void append(struct instruction *to, const char *format, ...)
{
	size_t used = strlen(to->text);
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(to->text + used, sizeof(to->text) - used, format, arguments);
	va_end(arguments);
}

static const char *size_letter(u32 bits)
{
	return bits == 8  ? "b" :
	       bits == 16 ? "w" :
	       bits == 32 ? "l" :
	       bits == 64 ? "q" :
			    "";
}

static bool is_category(const struct decoded *decoded,
			ZydisInstructionCategory category)
{
	return decoded->in.meta.category == category;
}

static bool is_string(const struct decoded *decoded)
{
	return is_category(decoded, ZYDIS_CATEGORY_STRINGOP) ||
	       is_category(decoded, ZYDIS_CATEGORY_IOSTRINGOP);
}

static bool is_branch(const struct decoded *decoded)
{
	return is_category(decoded, ZYDIS_CATEGORY_CALL) ||
	       is_category(decoded, ZYDIS_CATEGORY_UNCOND_BR);
}

static bool is_far(const struct decoded *decoded)
{
	return decoded->in.meta.branch_type == ZYDIS_BRANCH_TYPE_FAR;
}

/* A string instruction's first two operands are shown, though Zydis hides them. */
static size_t count_shown(const struct decoded *decoded)
{
	const ZydisDecodedOperand *second = &decoded->operands[1];
	size_t count = decoded->in.operand_count_visible;

	if (is_string(decoded))
		return 2;
	if (decoded->in.mnemonic == ZYDIS_MNEMONIC_NOP)
		return min_u64(count, 1);
	if (decoded->in.meta.isa_ext == ZYDIS_ISA_EXT_SNP)
		return 0;
	/* A shift by one has no operand for it. */
	if (count == 2 && second->type == ZYDIS_OPERAND_TYPE_IMMEDIATE &&
	    second->visibility == ZYDIS_OPERAND_VISIBILITY_IMPLICIT)
		return 1;
	return count;
}

static bool takes_size_letter(const struct decoded *decoded)
{
	switch (decoded->in.meta.category) {
	case ZYDIS_CATEGORY_BINARY:
	case ZYDIS_CATEGORY_LOGICAL:
	case ZYDIS_CATEGORY_DATAXFER:
	case ZYDIS_CATEGORY_SHIFT:
	case ZYDIS_CATEGORY_ROTATE:
	case ZYDIS_CATEGORY_BITBYTE:
	case ZYDIS_CATEGORY_WIDENOP:
	case ZYDIS_CATEGORY_STRINGOP:
	case ZYDIS_CATEGORY_IOSTRINGOP:
		return true;
	default:
		return false;
	}
}

/* Only where no register gives the size. A shift's count and a port do not. */
static const char *size_suffix(const struct decoded *decoded)
{
	bool only_first = is_category(decoded, ZYDIS_CATEGORY_IOSTRINGOP) ||
			  (count_shown(decoded) == 2 &&
			   (is_category(decoded, ZYDIS_CATEGORY_SHIFT) ||
			    is_category(decoded, ZYDIS_CATEGORY_ROTATE)));
	u32 bits = 0;

	for (size_t i = 0; i < count_shown(decoded); i++) {
		const ZydisDecodedOperand *operand = &decoded->operands[i];

		if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
			bits = operand->size;
		else if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
			 !only_first)
			return "";
	}
	return takes_size_letter(decoded) ? size_letter(bits) : "";
}

static bool has_wide_constant(const ZydisDecodedInstruction *in)
{
	return in->raw.imm[0].size == 64 || in->raw.disp.size == 64;
}

static void append_mnemonic(struct instruction *to,
			    const struct decoded *decoded)
{
	static const char *const conditional[] = { "j", "set", "cmov" };
	const ZydisDecodedInstruction *in = &decoded->in;
	const char *name = ZydisMnemonicGetString(in->mnemonic);

	for (size_t i = 0; i < ARRAY_SIZE(conditional); i++)
		if (starts_with(name, conditional[i]) && !is_far(decoded))
			return append(to, "%s%s", conditional[i],
				      respell(name + strlen(conditional[i]),
					      conditions,
					      ARRAY_SIZE(conditions)));
	if (in->mnemonic == ZYDIS_MNEMONIC_MOVZX ||
	    in->mnemonic == ZYDIS_MNEMONIC_MOVSX)
		append(to, "%.4s%s%s", name,
		       size_letter(decoded->operands[1].size),
		       size_letter(decoded->operands[0].size));
	else if (is_string(decoded))
		append(to, "%.*s%s", (int)strlen(name) - 1, name,
		       size_suffix(decoded));
	else if (is_far(decoded) &&
		 (is_branch(decoded) || in->mnemonic == ZYDIS_MNEMONIC_RET))
		append(to, "l%s%s", name, in->operand_width == 64 ? "q" : "");
	else if (in->mnemonic == ZYDIS_MNEMONIC_SYSRET)
		append(to, "%s%s", name, size_letter(in->operand_width));
	else
		append(to, "%s%s",
		       has_wide_constant(in) ?
			       "movabs" :
			       respell(name, mnemonics, ARRAY_SIZE(mnemonics)),
		       size_suffix(decoded));
}

static bool has_memory_operand(const struct decoded *decoded)
{
	for (size_t i = 0; i < count_shown(decoded); i++)
		if (decoded->operands[i].type == ZYDIS_OPERAND_TYPE_MEMORY)
			return true;
	return false;
}

/* A prefix that shows in neither the mnemonic nor an operand, or else NULL. */
static const char *prefix_name(const struct decoded *decoded, size_t index)
{
	const ZydisDecodedInstruction *in = &decoded->in;
	bool is_ignored = in->raw.prefixes[index].type ==
			  ZYDIS_PREFIX_TYPE_IGNORED;

	if (in->raw.prefixes[index].type == ZYDIS_PREFIX_TYPE_MANDATORY &&
	    !is_string(decoded))
		return NULL;
	switch (in->raw.prefixes[index].value) {
	case 0xf0:
		return "lock";
	case 0xf2:
		return in->attributes & ZYDIS_ATTRIB_HAS_BND ? "bnd" : "repnz";
	case 0xf3:
		return in->attributes & ZYDIS_ATTRIB_HAS_REP ? "rep" : "repz";
	case 0x2e:
		return "cs";
	case 0x3e:
		return is_branch(decoded) && !in->raw.imm[0].is_relative ?
			       "notrack" :
			       "ds";
	case 0x26:
		return "es";
	case 0x36:
		return "ss";
	case 0x66:
		return is_ignored ? "data16" : NULL;
	case 0x67:
		return has_memory_operand(decoded) ? NULL : "addr32";
	default:
		return NULL;
	}
}

static void append_displacement(struct instruction *to, s64 value,
				bool is_signed)
{
	if (is_signed && value < 0)
		append(to, "-0x%" PRIx64, -(u64)value);
	else
		append(to, "0x%" PRIx64, (u64)value);
}

static void append_memory(struct instruction *to, const struct decoded *decoded,
			  const ZydisDecodedOperandMem *memory)
{
	bool has_register = memory->base || memory->index;

	if (is_string(decoded) || memory->segment == ZYDIS_REGISTER_FS ||
	    memory->segment == ZYDIS_REGISTER_GS)
		append(to, "%%%s:", ZydisRegisterGetString(memory->segment));
	if (decoded->in.raw.disp.size)
		append_displacement(to, memory->disp.value, has_register);
	if (has_register)
		append(to, "(%s%s", memory->base ? "%" : "",
		       memory->base ? ZydisRegisterGetString(memory->base) :
				      "");
	if (memory->index)
		append(to, ",%%%s,%u", ZydisRegisterGetString(memory->index),
		       memory->scale);
	if (has_register)
		append(to, ")");
}

static void append_immediate(struct instruction *to,
			     const struct decoded *decoded,
			     const ZydisDecodedOperandImm *immediate)
{
	u32 bits = decoded->in.operand_width;

	if (immediate->is_relative)
		append(to, "0x%" PRIx64, to->target);
	else if (immediate->is_signed && bits < 64)
		append(to, "$0x%" PRIx64,
		       (u64)(immediate->value.u & ((1ULL << bits) - 1)));
	else
		append(to, "$0x%" PRIx64, (u64)immediate->value.u);
}

/* A segment register takes 16 bits and ud1 none, but objdump names the whole register. */
static bool is_shown_whole(const struct decoded *decoded,
			   const ZydisDecodedOperand *operand)
{
	const ZydisDecodedOperand *first = decoded->operands;

	return decoded->in.mnemonic == ZYDIS_MNEMONIC_UD1 ||
	       (operand != first &&
		first->type == ZYDIS_OPERAND_TYPE_REGISTER &&
		ZydisRegisterGetClass(first->reg.value) ==
			ZYDIS_REGCLASS_SEGMENT);
}

static ZydisRegister shown_register(const struct decoded *decoded,
				    const ZydisDecodedOperand *operand)
{
	if (!is_shown_whole(decoded, operand) ||
	    decoded->in.attributes & ZYDIS_ATTRIB_HAS_OPERANDSIZE)
		return operand->reg.value;
	return ZydisRegisterEncode(decoded->in.raw.rex.W ?
					   ZYDIS_REGCLASS_GPR64 :
					   ZYDIS_REGCLASS_GPR32,
				   ZydisRegisterGetId(operand->reg.value));
}

static void append_operand(struct instruction *to,
			   const struct decoded *decoded,
			   const ZydisDecodedOperand *operand)
{
	bool is_port = operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
		       operand->reg.value == ZYDIS_REGISTER_DX &&
		       (is_category(decoded, ZYDIS_CATEGORY_IO) ||
			is_category(decoded, ZYDIS_CATEGORY_IOSTRINGOP));
	const char *name;

	if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
		return append_immediate(to, decoded, &operand->imm);
	if (is_branch(decoded))
		append(to, "*");
	if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
		return append_memory(to, decoded, &operand->mem);
	name = ZydisRegisterGetString(shown_register(decoded, operand));
	if (starts_with(name, "dr"))
		append(to, "%%db%s", name + strlen("dr"));
	else
		append(to, is_port ? "(%%%s)" : "%%%s", name);
}

bool spell_as_objdump(const struct decoded *decoded, struct instruction *to)
{
	const ZydisDecodedInstruction *in = &decoded->in;

	if (in->encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX)
		return false;
	*to->text = '\0';
	for (size_t i = 0; i < in->raw.prefix_count; i++)
		if (prefix_name(decoded, i))
			append(to, "%s ", prefix_name(decoded, i));
	if (in->mnemonic == ZYDIS_MNEMONIC_NOP && !count_shown(decoded) &&
	    in->attributes & ZYDIS_ATTRIB_HAS_OPERANDSIZE) {
		append(to, "xchg %%ax,%%ax");
		return true;
	}
	append_mnemonic(to, decoded);
	for (size_t i = count_shown(decoded); i--;) {
		append(to, i + 1 == count_shown(decoded) ? " " : ",");
		append_operand(to, decoded, &decoded->operands[i]);
	}
	return true;
}
