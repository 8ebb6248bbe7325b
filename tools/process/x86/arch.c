// SPDX-License-Identifier: GPL-2.0-only
#include "process/process.h"
#include "replay/x86/insn.h"

/* The first halves of a ten-byte NOP, and of what the kernel makes of it. */
#define LONG_NOP_HEAD "\x66\x2e\x0f\x1f\x84"
#define SKIP_RED_ZONE "\x48\x8d\x64\x24\x80" /* lea -0x80(%rsp),%rsp */
#define HEAD_SIZE 5

static bool starts_instruction(const u8 *code, size_t size, size_t offset)
{
	struct insn insn;
	size_t at = 0;

	while (at < offset)
		at += decode_insn(code + at, size - at, &insn) ? insn.size : 1;
	return at == offset;
}

/* The first byte is a trap while the kernel rewrites the others. */
static bool has_head(const u8 *live, const char *head)
{
	return (*live == (u8)*head || *live == OP_INT3) &&
	       !memcmp(live + 1, head + 1, HEAD_SIZE - 1);
}

/*
 * From Linux 7.3, int3_update_optimize() writes a LEA and a call over a ten-byte
 * NOP. int3_update_unoptimize() restores only the half that held the LEA.
 */
static bool find_in_long_nop(const struct object *object, u64 address,
			     struct optimized_uprobe *probe)
{
	const u64 size = HEAD_SIZE + BRANCH_SIZE;
	const u8 *live = object_live(object, address, size);
	const u8 *disk = object_disk(object, address, size);

	if (!live || memcmp(disk, LONG_NOP_HEAD, HEAD_SIZE) != 0 ||
	    live[HEAD_SIZE] != OP_CALL ||
	    !(has_head(live, SKIP_RED_ZONE) || has_head(live, LONG_NOP_HEAD)))
		return false;
	*probe = (struct optimized_uprobe){
		{ address, size },
		branch_target(live + HEAD_SIZE, address + HEAD_SIZE),
		!memcmp(live, LONG_NOP_HEAD, HEAD_SIZE),
	};
	return true;
}

/* Before that, swbp_optimize() wrote only a call, over a five-byte NOP. */
static bool find_in_short_nop(const struct object *object, u64 address,
			      struct optimized_uprobe *probe)
{
	const u8 *live = object_live(object, address, BRANCH_SIZE);

	if (!live || (*live != OP_CALL && *live != OP_INT3) ||
	    !is_nop_fill(object_disk(object, address, BRANCH_SIZE),
			 BRANCH_SIZE))
		return false;
	*probe = (struct optimized_uprobe){ { address, BRANCH_SIZE },
					    branch_target(live, address),
					    false };
	return true;
}

static bool find_optimized_uprobe(const struct object *object, u64 address,
				  struct optimized_uprobe *probe)
{
	return find_in_long_nop(object, address, probe) ||
	       find_in_long_nop(object, address - HEAD_SIZE, probe) ||
	       find_in_short_nop(object, address, probe);
}

static const struct relocation_kind relocations[] = {
	{ R_X86_64_RELATIVE, 8, .from_base = true },
	{ R_X86_64_IRELATIVE, 8, .by_resolver = true },
	{ R_X86_64_64, .size = 8 },
	{ R_X86_64_32, .size = 4 },
	{ R_X86_64_PC32, 4, .from_place = true },
	{},
};

const struct process_arch x86_process_arch = {
	.machine = EM_X86_64,
#ifdef __x86_64__
	.is_native = true,
#endif
	.trap_size = 1,
	.uprobe_trap = OP_INT3,
	.debugger_trap = OP_INT3,
	.starts_instruction = starts_instruction,
	.find_optimized_uprobe = find_optimized_uprobe,
	.relocations = relocations,
};
