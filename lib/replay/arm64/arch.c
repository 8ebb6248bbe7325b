// SPDX-License-Identifier: GPL-2.0-only
/*
 * Replays the patching that setup_arch() and smp_cpus_done() set off and, for a module,
 * module_finalize(): the mechanisms, in the order in which they run.
 */
#include "replay/arm64/arm64.h"
#include "replay/link.h"

static int start(struct check *check)
{
	struct arm64_model *model = check->model = xcalloc(1, sizeof(*model));

	if (arm64_relocate_kernel(check))
		return -1;
	arm64_find_capabilities(check, &model->capabilities);
	/* These keys went when alternatives got their present form. */
	model->capabilities.before_6_1 = kernel_symbol(check, "cpu_hwcap_keys");
	if (arm64_decide_capabilities(check))
		return -1;
	model->avoids_adrp = arm64_avoids_adrp(&model->capabilities);
	return 0;
}

static void size_module(struct check *check, struct module_image *image)
{
	arm64_size_module(check, image, arm64_model_of(check)->avoids_adrp);
}

static int relocate(struct check *check, struct module_image *image,
		    const struct relocation *relocation)
{
	return arm64_relocate(check, image, relocation,
			      arm64_model_of(check)->avoids_adrp);
}

static u64 jump_target(const u8 *code, u64 address)
{
	u64 target = a64_branch_target(get32(code), address);

	return address % A64_SIZE == 0 &&
			       get32(code) ==
				       a64_branch(A64_B, address, target) ?
		       target :
		       0;
}

static replay_step *const steps[] = {
	arm64_replay_shadow_stack,
	arm64_replay_alternatives,
	arm64_replay_constants,
	arm64_replay_ftrace,
	arm64_replay_jump_labels,
	replay_table_sorts,
	NULL,
};

static leftover_explainer *const explainers[] = { arm64_explain_kprobe, NULL };
static const char *const known_tables[] = { NULL };

const struct arch arm64_arch = {
	.machine = EM_AARCH64,
	.start = start,
	.size_module = size_module,
	.relocate = relocate,
	.relocated_value = arm64_relocated_value,
	.relocated_page_offset = arm64_relocated_page_offset,
	.relocates_itself = true,
	.is_module_space = arm64_is_module_space,
	.looks_like_probe = arm64_looks_like_probe,
	.jump_target = jump_target,
	.jump_size = A64_SIZE,
	.steps = steps,
	.explainers = explainers,
	.known_tables = known_tables,
	.replay_stub = arm64_replay_stub,
};
