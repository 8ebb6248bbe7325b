// SPDX-License-Identifier: GPL-2.0-only
#include <capstone.h>
#include <dlfcn.h>
#include <elf.h>
#include <stdio.h>

#include "output/disasm.h"
#include "shared/program.h"
#include "util/memory.h"

#define WORD 4

#if CS_API_MAJOR < 6
#define CS_ARCH_AARCH64 CS_ARCH_ARM64
#endif

static struct {
	bool was_tried;
	csh handle;
	__typeof__(cs_disasm) *disasm;
	__typeof__(cs_free) *free;
} capstone;

/* Linked in, its 77,000 relocations would slow down every start. */
static void load_capstone(void)
{
	char *name = xasprintf("libcapstone.so.%d", CS_API_MAJOR);
	void *library = dlopen(name, RTLD_NOW);
	__typeof__(cs_open) *open = library ? dlsym(library, "cs_open") : NULL;

	capstone.was_tried = true;
	if (open && !open(CS_ARCH_AARCH64, CS_MODE_ARM, &capstone.handle)) {
		capstone.disasm = dlsym(library, "cs_disasm");
		capstone.free = dlsym(library, "cs_free");
	} else {
		complain(
			"arm64 instructions are shown as unknown: %s. Install Capstone.",
			dlerror() ?: "Capstone was built without them");
	}
	free(name);
}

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
	cs_insn *insn;

	if (!capstone.was_tried)
		load_capstone();
	if (!capstone.disasm ||
	    !capstone.disasm(capstone.handle, code, size, address, 1, &insn))
		return;
	snprintf(instruction->text, sizeof(instruction->text), "%s%s%s",
		 insn->mnemonic, *insn->op_str ? " " : "", insn->op_str);
	instruction->target = address_in(insn->op_str);
	capstone.free(insn, 1);
}

const struct disassembler arm64_disassembler = {
	.machine = EM_AARCH64,
	.alignment = WORD,
	.size = size_of_arm64,
	.decode = disassemble_arm64,
};
