// SPDX-License-Identifier: GPL-2.0-only
/*
 * Replays alternatives_smp_unlock() of arch/x86/kernel/alternative.c. Until a second CPU
 * starts, each LOCK prefix is replaced by a DS prefix, which does nothing.
 */
#include "replay/replay.h"
#include "replay/x86/x86.h"

#define OP_LOCK 0xf0
#define OP_DS 0x3e

static const struct table_kind lock_sites = {
	.name = { ".smp_locks", "__smp_locks", "__smp_locks_end" },
	.comes_with = "alternatives_enable_smp",
};

static void choose_mode(struct check *check, const struct site_table *table)
{
	struct x86_model *model = model_of(check);
	size_t dropped = 0;
	u64 patched;

	if (state_variable(check->state, "uniproc_patched", &patched)) {
		model->one_cpu = patched;
		return;
	}
	for (size_t i = 0; i < table->count; i++) {
		const u8 *live =
			object_live(check->kernel, site_at(table, i), 1);

		dropped += live && *live == OP_DS;
	}
	model->one_cpu = dropped > table->count / 2;
	model->one_cpu_checked = BY_FORM;
}

/*
 * Older kernels patch only a module's section ".text". They are also the ones that keep
 * a module in one block, with its constants right behind its code.
 */
static struct vp_range patched_range(const struct object *object)
{
	const struct vp_range *groups =
		object->module ? object->module->groups : NULL;
	const struct section *text = object_section(object, ".text");

	if (!groups || groups[VP_TEXT].start + groups[VP_TEXT].size !=
			       groups[VP_RODATA].start)
		return (struct vp_range){ 0, UINT64_MAX };
	return text ? (struct vp_range){ text->start, text->size } :
		      (struct vp_range){};
}

int x86_replay_smp_locks(struct check *check, struct object *object)
{
	const struct x86_model *model = model_of(check);
	struct vp_range range = patched_range(object);
	struct site_table table;

	if (open_table(object, check->types, &lock_sites, &table))
		return -1;
	if (object == check->kernel)
		choose_mode(check, &table);
	for (size_t i = 0; model->one_cpu && i < table.count; i++) {
		u64 site = site_at(&table, i);
		const u8 *old = object_bytes(object, site, 1);

		if (old && *old == OP_LOCK &&
		    in_span(site, range.start, range.size))
			object_patch_number(
				object, site, OP_DS, 1,
				(struct cause){ MECH_SMP_LOCK,
						model->one_cpu_checked,
						"one CPU" });
	}
	return 0;
}
