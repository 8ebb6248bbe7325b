/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * x86-64 has one file for each mechanism. This is the list of their steps, and the
 * record of what the kernel chose at boot. A mechanism that others build on has a
 * header of its own.
 */
#ifndef REPLAY_X86_X86_H
#define REPLAY_X86_X86_H

#include "replay/site_table.h"
#include "replay/votes.h"
#include "replay/x86/cfi_choice.h"
#include "replay/x86/features.h"
#include "replay/x86/insn.h"

extern const struct arch x86_arch;

struct retpoline_mode {
	bool thunks; /* indirect branches go through retpolines */
	bool lfence; /* an LFENCE comes before each */
	bool call_depth; /* the retpolines count calls */
	bool its; /* some go through thunks against Indirect Target Selection */
	bool bare_jumps; /* no INT3 follows a jump, as before Linux 6.1 */
	bool prefix_padding; /* spare bytes become prefixes or INT3, and not NOPs */
};

#define MAX_SKIPPED_CALLEES 8

/* The kernel's own replay fills this in, and its modules then follow it. */
struct x86_model {
	struct x86_features features;
	enum nop_style nop_style;
	struct entry_layout alternative_layout;
	struct entry_layout paravirt_layout;
	bool native_paravirt; /* native_patch() patches the paravirt sites */

	struct retpoline_mode retpoline;
	enum checked retpoline_checked;
	u64 return_thunk; /* 0: plain returns */
	bool return_thunk_by_address; /* only the lower half of a cache line uses it */
	enum checked return_checked;
	const char *return_detail;

	u64 pad_template; /* 0: no call depth tracking */
	u32 pad_size;
	u64 skipped_callees[MAX_SKIPPED_CALLEES];
	struct vp_range kexec_code;

	struct cfi_choice cfi;
	u32 sealed_endbr;
	bool one_cpu;
	enum checked one_cpu_checked;
};

static inline struct x86_model *model_of(const struct check *check)
{
	return check->model;
}

replay_step x86_replay_hypercall_page, x86_replay_xen_iret,
	x86_replay_constants, x86_replay_cfi, x86_replay_retpolines,
	x86_start_call_depth, x86_replay_paravirt, x86_replay_returns,
	x86_replay_early_call_depth, x86_replay_alternatives,
	x86_replay_late_call_depth, x86_replay_endbr, x86_replay_cfi_seals,
	x86_replay_smp_locks, x86_replay_ftrace, x86_replay_jump_labels,
	x86_replay_static_calls;

leftover_explainer x86_explain_kprobe, x86_explain_pad, x86_explain_cut_literal;

bool x86_looks_like_probe(const struct check *check,
			  const struct object *object, u64 address);
int x86_replay_mapped_vdso(const struct kernel_file *file, const char *release,
			   struct verdict *verdict, struct object *vdso);

#endif
