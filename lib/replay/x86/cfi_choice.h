/* SPDX-License-Identifier: GPL-2.0-only */
/* Which form of control-flow integrity a kernel chose, and its templates for that. */
#ifndef REPLAY_X86_CFI_CHOICE_H
#define REPLAY_X86_CFI_CHOICE_H

#include "replay/site_table.h"

/* The values of the kernel's cfi_mode, whose 0 does not outlast boot. */
enum {
	CFI_ABSENT,
	CFI_OFF,
	CFI_KCFI,
	CFI_FINEIBT
};

/* What Clang puts before a function, and before an indirect branch. */
enum {
	PREAMBLE_SIZE = 16,
	KCFI_HASH_AT = 1,
	CALLER_SIZE = 14,
	CALLER_HASH_AT = 2,
	CALLER_TRAP_AT = 10,
	/* The branch that follows a check, and a template's most. */
	CHECKED_BRANCH_SIZE = 6,
	MAX_TEMPLATE = CALLER_SIZE + CHECKED_BRANCH_SIZE,
};

#define MOV_R10D 0xba41
#define SKIP_CHECK 0x0ceb
/* A kCFI trap that is reached by a branch, where Clang's is avoided by one. */
#define BRANCH_TO_TRAP 0xd6a80175

struct cfi_template {
	const u8 *bytes; /* NULL if the kernel has none */
	u32 size;
	u32 hash_at;
};

struct cfi_choice {
	struct cfi_template preamble, caller, paranoid_caller;
	u32 bhi_at; /* where the preamble's check ends */

	enum checked checked;
	int mode;
	u32 seed;
	bool branches_to_trap;
	bool paranoid; /* callers check the hash too */
	bool its; /* some of those go through thunks */
	bool bhi; /* a failed check spoils the function's arguments */
	bool only_warns;
};

struct cfi_tables {
	struct site_table preambles;
	struct site_table calls;
};

int x86_find_cfi_choice(struct check *check, const struct cfi_tables *tables,
			struct cfi_choice *choice);

/* A preamble moves its hash into the register that has this number; -1 for other code. */
static inline int cfi_arity(const u8 *preamble)
{
	const u8 mov_to_register = 0xb8;

	return (*preamble & ~7) == mov_to_register ? *preamble & 7 : -1;
}

/* Whether the paranoid check at @site ends in the lower half of a cache line. */
static inline bool cfi_is_prone_to_its(u64 site)
{
	return !((site + MAX_TEMPLATE - 2) & 0x20);
}

#endif
