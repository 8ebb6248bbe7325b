// SPDX-License-Identifier: GPL-2.0-only
#include "process/process.h"

#define INSN_SIZE 4
#define BRK(number) (0xd4200000 | (number) << 5)

static const struct relocation_kind relocations[] = {
	{ R_AARCH64_RELATIVE, 8, .from_base = true },
	{ R_AARCH64_IRELATIVE, 8, .by_resolver = true },
	{ R_AARCH64_ABS64, .size = 8 },
	{},
};

const struct process_arch arm64_process_arch = {
	.machine = EM_AARCH64,
#ifdef __aarch64__
	.is_native = true,
#endif
	.trap_size = INSN_SIZE,
	.uprobe_trap = BRK(5),
	.debugger_trap = BRK(0),
	.relocations = relocations,
};
