/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * arm64 has one file for each mechanism. This is the list of their steps, and the record
 * of what the kernel chose at boot.
 */
#ifndef REPLAY_ARM64_ARM64_H
#define REPLAY_ARM64_ARM64_H

#include "replay/arm64/capabilities.h"
#include "replay/arm64/plt.h"

extern const struct arch arm64_arch;

struct arm64_model {
	struct capabilities capabilities;
	bool avoids_adrp; /* see plt.c */
	bool has_shadow_stack;
	enum checked shadow_stack_checked;
};

static inline struct arm64_model *arm64_model_of(const struct check *check)
{
	return check->model;
}

/* Modules are linked before any replay, and their layout depends on a capability. */
int arm64_decide_capabilities(struct check *check);

replay_step arm64_replay_alternatives, arm64_replay_constants,
	arm64_replay_ftrace, arm64_replay_jump_labels,
	arm64_replay_shadow_stack;

leftover_explainer arm64_explain_kprobe;

bool arm64_looks_like_probe(const struct check *check,
			    const struct object *object, u64 address);
int arm64_replay_mapped_vdso(const struct kernel_file *file,
			     const char *release, struct verdict *verdict,
			     struct object *vdso);

#endif
