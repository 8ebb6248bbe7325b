/* SPDX-License-Identifier: GPL-2.0-only */
/* Code that the kernel made from a template. Snapshots store these structures. */
#ifndef STATE_STUBS_H
#define STATE_STUBS_H

#include "state/walk.h"

enum stub_kind {
	STUB_TRAMPOLINE, /* ftrace's, for one tracer */
	STUB_STEP, /* where a probed instruction runs */
	STUB_DETOUR, /* where an optimized probe jumps to */
	STUB_NOT_UNDERSTOOD, /* stands for all; its bytes name what the kernel lacks */
};

#define LONGEST_STUB 512

/* It carries its bytes, so that they are of the same moment as the rest. */
struct code_stub {
	u64 address;
	u32 size;
	u32 kind;
	u64 context; /* its struct ftrace_ops or struct kprobe */
	/* The probed instruction, or the tracer's callback: 0 while the tracer is off. */
	u64 target;
	u8 bytes[LONGEST_STUB];
};

/* A function that calls a BPF trampoline without ftrace's help. */
struct bpf_entry {
	u64 function;
	u64 trampoline;
};

walker walk_stubs, walk_bpf_entries;

#endif
