/* SPDX-License-Identifier: GPL-2.0-only */
/* What a profile needs to know of an architecture. */
#ifndef PROFILE_ARCH_H
#define PROFILE_ARCH_H

#include "profile/rules.h"
#include "replay/object.h"

enum flow {
	FLOW_ON, /* to the next instruction, also after a call or a condition */
	FLOW_NOP,
	FLOW_TRAP,
	FLOW_AWAY,
};

struct step {
	u64 address;
	u64 target; /* of a direct branch or call, or 0 */
	u32 size;
	enum flow flow;
	bool is_call;
	bool unmasks; /* it may let interrupts in */
	bool is_delayed; /* but only after the next instruction */
};

struct profile_arch {
	u16 machine;
	bool sends_pokes;
	const struct rule *rules;
	/* Sets all of @step but its address. Its size is at least 1, and at most @available. */
	void (*decode)(const u8 *code, size_t available, struct step *step);
	/* For an instruction that has only one use. @site may be NULL. */
	const struct rule *(*rule_for_instruction)(const u8 *code, size_t size,
						   const struct site *site);
};

extern const struct profile_arch x86_profile_arch, arm64_profile_arch;

static inline const struct profile_arch *profile_arch_for(u16 machine)
{
	return machine == x86_profile_arch.machine   ? &x86_profile_arch :
	       machine == arm64_profile_arch.machine ? &arm64_profile_arch :
						       NULL;
}

#endif
