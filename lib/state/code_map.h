/* SPDX-License-Identifier: GPL-2.0-only */
/* All executable memory in the kernel's page tables, and whose it is. */
#ifndef STATE_CODE_MAP_H
#define STATE_CODE_MAP_H

#include "state/walk.h"

/* Snapshots store these numbers and the structure. */
enum code_kind {
	CODE_UNOWNED,
	CODE_KERNEL,
	CODE_MODULE,
	CODE_BPF,
	CODE_TRAMPOLINE,
	CODE_PROBE_SLOTS,
	CODE_THUNKS,
	CODE_FILLER,
	CODE_FIRMWARE,
	/* No code, but a part of the address space that was not searched. */
	CODE_UNSEEN,
	NR_CODE_KINDS,
};

enum {
	/* Nothing predicts its bytes: init code, a copy, or the rest of a stub's page. */
	CODE_APART = 1 << 0,
	/* It has no owner, but the kernel was making or freeing code just then. */
	CODE_IN_FLUX = 1 << 1,
	/* It is unseen for want of the symbol or member that stands as its owner. */
	CODE_NOT_UNDERSTOOD = 1 << 2,
};

struct code_range {
	u64 address;
	u64 size;
	u32 kind;
	u32 flags;
	/* These two only without an owner. */
	u64 allocator; /* the code that asked for the memory, or 0 */
	u8 head[16];
	char owner[128]; /* may be empty; for CODE_UNSEEN, the reason */
};

typedef VEC(struct code_range) code_map;

/* On a running kernel, only what stays without an owner is recorded so. */
walker walk_code_map;

#endif
