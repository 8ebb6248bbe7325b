// SPDX-License-Identifier: GPL-2.0-only
/*
 * Replays alternative_instructions() of arch/x86/kernel/alternative.c and, for a
 * module, module_finalize(): the mechanisms, in the order in which they run.
 */
#include "replay/link.h"
#include "replay/x86/features.h"
#include "replay/x86/x86.h"

static int start(struct check *check)
{
	struct x86_model *model = check->model = xcalloc(1, sizeof(*model));
	struct x86_features *features = &model->features;
	struct site_table alternatives;

	if (x86_slide_data(check) ||
	    x86_find_nop_style(check->kernel, check->state, check->kernel,
			       &model->nop_style) ||
	    open_table_in(&model->alternative_layout, check->kernel,
			  check->types, &x86_alternatives, &alternatives))
		return -1;
	features->kernel = check->kernel;
	features->missing_slide = check->unrelocated ? check->verdict->slide :
						       0;
	features->release = check->verdict->release;
	features->verdict = check->verdict;
	features->state = check->state;
	features->bits = x86_find_feature_bits(check, &alternatives);
	x86_learn_feature_names(features, &alternatives);
	return 0;
}

static u64 jump_target(const u8 *code, u64 address)
{
	return *code == OP_JMP ? branch_target(code, address) : 0;
}

/*
 * The kernel first writes ftrace sites, jump labels and static calls early in boot,
 * but it goes on rewriting them, so here they come after the rest.
 */
static replay_step *const steps[] = {
	x86_replay_hypercall_page,
	x86_replay_xen_iret,
	x86_replay_constants,
	x86_replay_cfi,
	x86_replay_retpolines,
	x86_start_call_depth,
	x86_replay_paravirt,
	x86_replay_returns,
	x86_replay_early_call_depth,
	x86_replay_alternatives,
	x86_replay_late_call_depth,
	x86_replay_endbr,
	x86_replay_cfi_seals,
	x86_replay_smp_locks,
	x86_replay_ftrace,
	x86_replay_jump_labels,
	x86_replay_static_calls,
	replay_table_sorts,
	NULL,
};

static leftover_explainer *const explainers[] = {
	x86_explain_kprobe,   x86_explain_bpf_entry,   x86_explain_padding,
	x86_infer_relocation, x86_explain_cut_literal, NULL,
};

static const char *const known_tables[] = {
	".retpoline_sites", ".return_sites",	  ".call_sites",
	".cfi_sites",	    ".static_call_sites", NULL,
};

const struct arch x86_arch = {
	.machine = EM_X86_64,
	.start = start,
	.slide_code = x86_slide_code,
	.relocate = x86_relocate,
	.relocated_value = x86_relocated_value,
	.is_module_space = x86_is_module_space,
	.looks_like_probe = x86_looks_like_probe,
	.jump_target = jump_target,
	.jump_size = BRANCH_SIZE,
	.steps = steps,
	.explainers = explainers,
	.known_tables = known_tables,
	.replay_stub = x86_replay_stub,
	.read_gate = x86_read_gate,
};
