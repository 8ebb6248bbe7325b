/* SPDX-License-Identifier: GPL-2.0-only */
/* What differs between the processes of one architecture and another's. */
#ifndef PROCESS_ARCH_H
#define PROCESS_ARCH_H

#include "common/note.h"
#include "replay/object.h"

/* A relocation that a loader may apply to code. */
struct relocation_kind {
	u16 type;
	u8 size;
	bool from_base; /* it names no symbol */
	bool from_place;
	bool by_resolver;
};

/* A NOP that the kernel has turned into a call, to spare a uprobe its trap. */
struct optimized_uprobe {
	struct vp_range place;
	u64 target;
	bool removed; /* it is a NOP again, with the call left in its operand */
};

struct process_arch {
	u16 machine;
	bool is_native; /* these programs were compiled for it */

	u8 trap_size; /* and alignment */
	u32 uprobe_trap;
	u32 debugger_trap;
	/* Whether decoding arrives at @offset. NULL if instructions have one size. */
	bool (*starts_instruction)(const u8 *code, size_t size, size_t offset);
	/* Optional. @address is that of the first byte that differs from the file. */
	bool (*find_optimized_uprobe)(const struct object *object, u64 address,
				      struct optimized_uprobe *probe);

	const struct relocation_kind *relocations; /* ends with one of size 0 */
};

extern const struct process_arch x86_process_arch, arm64_process_arch;

#endif
