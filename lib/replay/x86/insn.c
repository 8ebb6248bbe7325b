// SPDX-License-Identifier: GPL-2.0-only
#include <Zydis/Zydis.h>

#include "replay/x86/insn.h"
#include "util/util.h"

#define K8_NOP_MAX 4
#define SHORT_NOP_MAX 8
#define LONG_NOP_MAX 11

/* The encodings that the CPU makers recommend, by length. */
static const char *const nops[LONG_NOP_MAX + 1] = {
	"",
	"\x90",
	"\x66\x90",
	"\x0f\x1f\x00",
	"\x0f\x1f\x40\x00",
	"\x0f\x1f\x44\x00\x00",
	"\x66\x0f\x1f\x44\x00\x00",
	"\x0f\x1f\x80\x00\x00\x00\x00",
	"\x0f\x1f\x84\x00\x00\x00\x00\x00",
	"\x2e\x0f\x1f\x84\x00\x00\x00\x00\x00",
	"\x66\x2e\x0f\x1f\x84\x00\x00\x00\x00\x00",
	"\x66\x66\x2e\x0f\x1f\x84\x00\x00\x00\x00\x00",
};

/*
 * The decoder may be older than the kernel. New system instructions keep appearing
 * as 0f 00 or 0f 01 with a register operand, and their length is known all the same.
 */
static bool decode_unknown(const u8 *code, size_t available, struct insn *insn)
{
	size_t at = 0;

	while (at < available &&
	       (code[at] == 0x3e || code[at] == OP_OPERAND_SIZE ||
		(code[at] & 0xfe) == 0xf2))
		at++;
	insn->size = at + 3;
	return insn->size <= available && code[at] == OP_TWO_BYTE &&
	       code[at + 1] <= 1 && code[at + 2] >= 0xc0;
}

bool decode_insn(const u8 *code, size_t available, struct insn *insn)
{
	static ZydisDecoder decoder;
	ZydisDecodedInstruction in;

	if (!decoder.stack_width) {
		ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64,
				 ZYDIS_STACK_WIDTH_64);
		ZydisDecoderEnableMode(&decoder, ZYDIS_DECODER_MODE_MINIMAL,
				       ZYAN_TRUE);
	}
	*insn = (struct insn){};
	if (!ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, NULL, code,
							available, &in)))
		return decode_unknown(code, available, insn);

	insn->size = in.length;
	insn->is_nop = in.mnemonic == ZYDIS_MNEMONIC_NOP &&
		       (in.opcode == OP_NOP || in.opcode == 0x1f);
	if (in.raw.imm[0].is_relative) {
		insn->relative_at = in.raw.imm[0].offset;
		insn->relative_size = in.raw.imm[0].size / 8;
		insn->relative = in.raw.imm[0].value.s;
	} else if (in.raw.disp.size == 32 && in.raw.modrm.mod == 0 &&
		   in.raw.modrm.rm == 5) {
		insn->relative_at = in.raw.disp.offset;
		insn->relative_size = sizeof(s32);
		insn->relative = in.raw.disp.value;
	}
	return true;
}

void make_branch(u8 *code, u8 opcode, u64 address, u64 target)
{
	code[0] = opcode;
	put_number(code + 1, target - (address + BRANCH_SIZE), sizeof(s32));
}

u64 branch_target(const u8 *code, u64 address)
{
	return get_relative(code + 1, address + BRANCH_SIZE);
}

void make_atomic_nop(u8 *code, size_t size, enum nop_style style)
{
	if (style != K8_NOPS) {
		memcpy(code, nops[size], size);
	} else if (size) {
		memset(code, OP_OPERAND_SIZE, size - 1);
		code[size - 1] = OP_NOP;
	}
}

void make_nops(u8 *code, size_t size, enum nop_style style)
{
	for (size_t piece; size; size -= piece, code += piece) {
		piece = min_u64(size, SHORT_NOP_MAX);
		/* The K8 decodes at most three prefixes quickly, so it gets two halves. */
		size_t first = piece > K8_NOP_MAX && style == K8_NOPS ?
				       (piece + 1) / 2 :
				       piece;

		make_atomic_nop(code, first, style);
		make_atomic_nop(code + first, piece - first, style);
	}
}

bool is_nop_fill(const u8 *code, size_t size)
{
	return size <= SHORT_NOP_MAX && !memcmp(code, nops[size], size);
}

/* One NOP, or where none is long enough a jump over breakpoints. */
static void make_one_nop(u8 *code, size_t size)
{
	if (size <= LONG_NOP_MAX) {
		memcpy(code, nops[size], size);
		return;
	}
	memset(code, OP_INT3, size);
	if (size > INT8_MAX) {
		make_branch(code, OP_JMP, 0, size);
	} else {
		code[0] = OP_JMP_SHORT;
		code[1] = size - SHORT_BRANCH_SIZE;
	}
}

/* The size of the run of NOPs at @code. Without @long_nops, only 0x90 is a NOP. */
static size_t nop_run(const u8 *code, size_t size, bool long_nops,
		      size_t *count)
{
	struct insn insn;
	size_t at = 0;

	for (*count = 0; at < size; ++*count) {
		if (code[at] == OP_NOP)
			at++;
		else if (long_nops &&
			 decode_insn(code + at, size - at, &insn) &&
			 insn.is_nop)
			at += insn.size;
		else
			break;
	}
	return at;
}

void merge_nops(u8 *code, size_t size, enum nop_style style)
{
	/* If the previous instruction is a jump: its place, and where it goes. */
	size_t jump = 0, landing = 0;
	struct insn insn;

	for (size_t at = 0, count; at < size;) {
		size_t run = nop_run(code + at, size - at, has_long_nops(style),
				     &count);
		size_t end = at + run;

		if (!run) {
			if (!decode_insn(code + at, size - at, &insn))
				return;
			jump = at;
			at += insn.size;
			landing = code[jump] == OP_JMP_SHORT ||
						  code[jump] == OP_JMP ?
					  at + insn.relative :
					  0;
			continue;
		}
		if (style == LONG_NOPS_WITH_JUMP && end == landing)
			at = jump;
		if (!has_long_nops(style))
			make_nops(code + at, run, style);
		/* Newer kernels leave a single NOP at the end as it is. */
		else if (style == LONG_NOPS_WITH_JUMP || count > 1 ||
			 end < size)
			make_one_nop(code + at, end - at);
		at = end;
	}
}

static void shorten_jump(u8 *code, s64 distance)
{
	distance += BRANCH_SIZE - SHORT_BRANCH_SIZE;
	if (distance != (s8)distance)
		return;
	memset(code, OP_INT3, BRANCH_SIZE);
	code[0] = OP_JMP_SHORT;
	code[1] = distance;
}

void move_code(u8 *code, size_t size, size_t source_size, u64 from, u64 to)
{
	struct insn insn;

	for (size_t at = 0;
	     at < size && decode_insn(code + at, size - at, &insn);
	     at += insn.size) {
		s32 moved = (u64)insn.relative + (from - to);

		if (insn.relative_size &&
		    at + insn.size + insn.relative > source_size)
			put_number(code + at + insn.relative_at, moved,
				   insn.relative_size);
		if (code[at] == OP_JMP)
			shorten_jump(code + at, moved);
	}
}
