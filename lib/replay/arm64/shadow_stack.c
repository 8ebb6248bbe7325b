// SPDX-License-Identifier: GPL-2.0-only
/*
 * Replays scs_patch() of arch/arm64/kernel/pi/patch-scs.c. If the CPUs cannot sign return
 * addresses, the instructions that would do so use a shadow call stack in their place.
 * The kernel finds them in its unwind tables, which list all that the compiler wrote.
 */
#include "replay/arm64/arm64.h"

#define SIGN 0xd503233f
#define AUTHENTICATE 0xd50323bf
#define PUSH 0xf800865e
#define POP 0xf85f8e5e

/* 0 for an instruction that stays. */
static u32 replacement_of(u32 insn)
{
	return insn == SIGN ? PUSH : insn == AUTHENTICATE ? POP : 0;
}

static bool most_sites_are_patched(const struct object *kernel)
{
	s64 lead = 0;

	vec_for_each(area, &kernel->areas)
		for (u64 at = 0; area->code && at + A64_SIZE <= area->size;
		     at += A64_SIZE) {
			u32 patched =
				replacement_of(get32(area->expected + at));

			if (patched)
				lead += get32(area_live(area) + at) == patched ?
						1 :
						-1;
		}
	return lead > 0;
}

static void decide(struct check *check, struct arm64_model *model)
{
	u64 users;

	if (!kernel_symbol(check, "dynamic_scs_enabled"))
		return;
	if (state_variable(check->state, "dynamic_scs_enabled", &users)) {
		model->has_shadow_stack = users;
		return;
	}
	model->has_shadow_stack = most_sites_are_patched(check->kernel);
	model->shadow_stack_checked = BY_FORM;
}

int arm64_replay_shadow_stack(struct check *check, struct object *object)
{
	struct arm64_model *model = arm64_model_of(check);

	if (object == check->kernel)
		decide(check, model);
	if (!model->has_shadow_stack)
		return 0;
	vec_for_each(area, &object->areas)
		for (u64 at = 0; area->code && at + A64_SIZE <= area->size;
		     at += A64_SIZE) {
			u32 patched =
				replacement_of(get32(area->expected + at));

			if (patched)
				object_patch_number(
					object, area->start + at, patched,
					A64_SIZE,
					(struct cause){
						MECH_CFI,
						model->shadow_stack_checked,
						"shadow call stack" });
		}
	return 0;
}
