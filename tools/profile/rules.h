/* SPDX-License-Identifier: GPL-2.0-only */
/* Which routines, features and keys belong to which cause. */
#ifndef PROFILE_RULES_H
#define PROFILE_RULES_H

#include "common/portable.h"
#include "profile/tasks.h"
#include "replay/object.h"

enum cause_group {
	GROUP_MITIGATION,
	GROUP_HARDENING,
	GROUP_TRACING,
	GROUP_PARAVIRT,
	GROUP_KERNEL,
	GROUP_IDLE,
	GROUP_USER,
	GROUP_UNKNOWN,
	NR_GROUPS,
};

extern const char *const group_names[NR_GROUPS];

enum {
	/* Branches only pass through it, so a sample behind one is not its doing. */
	RULE_THUNK = 1 << 0,
	/* A call graph that has it makes all that it calls its cost too. */
	RULE_OWNS_CALLEES = 1 << 1,
	/* Several tracers use it, and a call graph may tell which did. */
	RULE_SHARED = 1 << 2,
	/* It belongs to the tracer that it calls. */
	RULE_TRAMPOLINE = 1 << 3,
	/* The frames beyond it were interrupted, and did not call it. */
	RULE_INTERRUPT = 1 << 4,
	/* It clears memory, perhaps for one of the next two. */
	RULE_CLEARS = 1 << 5,
	RULE_ALLOCATES = 1 << 6,
	RULE_FREES = 1 << 7,
};

struct rule {
	const char *name; /* NULL: the routine's own */
	const char *option; /* the boot option that governs it, or NULL */
	enum cause_group group;
	u32 flags;
	/* Globs, with spaces between them. Any may be NULL. */
	const char *routines;
	const char *features; /* of alternatives */
	const char *keys;
	/* The features and keys with which it runs while interrupts are off. */
	const char *masked;
	const char *hooks; /* the kinds of hook that lead to it */
};

/* Tables end with a rule that has no name and no routines. The first match wins. */
extern const struct rule common_rules[];
extern const struct rule ordinary_code, user_code, unknown_code, foreign_code,
	kprobe_trap, interrupts_off, init_on_alloc, init_on_free;

/* @own is the architecture's table. All return NULL for none. */
const struct rule *rule_for_routine(const struct rule *own, const char *name);
/* @detail is an alternative's, which names the feature that picked it. */
const struct rule *rule_for_feature(const struct rule *own, const char *detail);
const struct rule *rule_for_key(const struct rule *own, const char *name);

/* hints.c */

/* How to turn a cause off, and what is lost then; NULL if no option does. */
const char *hint_for(const char *name, const char *option);

/* What a profile needs to know of an architecture. */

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
	bool has_precise_pmu;
	/* The feature without which a PMU's interrupt is masked like any other, or NULL. */
	const char *nmi_feature;
	struct user_registers registers;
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
