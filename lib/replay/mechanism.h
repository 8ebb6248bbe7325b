/* SPDX-License-Identifier: GPL-2.0-only */
/* The names under which changed bytes are reported. */
#ifndef REPLAY_MECHANISM_H
#define REPLAY_MECHANISM_H

#include "common/portable.h"

enum mechanism {
	MECH_RELOCATION,
	MECH_TABLE_SORT,
	MECH_BOOT_LEFTOVER,
	MECH_PLT,
	MECH_ALTERNATIVE,
	MECH_PARAVIRT,
	MECH_CFI,
	MECH_RETPOLINE,
	MECH_RETURN,
	MECH_CALL_DEPTH,
	MECH_ENDBR,
	MECH_SMP_LOCK,
	MECH_RUNTIME_CONST,
	MECH_FTRACE,
	MECH_JUMP_LABEL,
	MECH_STATIC_CALL,
	MECH_KPROBE,
	MECH_LIVEPATCH,
	MECH_BPF,
	MECH_POINTER,
	MECH_TEXT_RELOCATION,
	MECH_UPROBE,
	MECH_BREAKPOINT,
	MECH_REVERTED,
	MECH_UNEXPLAINED,
	NR_MECHANISMS,
};

struct mechanism_info {
	const char *name;
	const char *meaning;
	bool on_request; /* too many and too dull to list unless asked for */
	bool mid_instruction; /* a site need not start an instruction */
	bool attaches; /* someone asked for it, to watch or replace code */
	bool by_linking; /* it is part of filling in addresses, and no patch */
};

extern const struct mechanism_info mechanisms[NR_MECHANISMS];

/* NR_MECHANISMS if there is none. */
enum mechanism mechanism_named(const char *name);

/* How far a site was checked. */
enum checked {
	BY_STATE, /* it holds what the kernel's own state calls for */
	BY_FORM, /* it holds a legal value */
	UNCONFIRMED, /* it may be right, but nothing that was readable says so */
};

#endif
