// SPDX-License-Identifier: GPL-2.0-only
/* Functions that nothing calls indirectly lose their ENDBR. */
#include "patch/x86/x86.h"

static u32 elect_seal(const struct object *kernel, const struct table *table)
{
	size_t newer = 0;

	for (size_t i = 0; i < table->count; i++) {
		const u8 *live = object_live(kernel, table_target(table, i, 0),
					     ENDBR_SIZE);

		newer += live && get32(live) == NEWER_SEAL;
	}
	return newer > table->count / 2 ? NEWER_SEAL : OLDER_SEAL;
}

void x86_seal_endbr(struct check *check, struct object *object, u64 site)
{
	const u8 *old = object_bytes(object, site, ENDBR_SIZE);

	if (old && get32(old) == ENDBR)
		object_patch_number(
			object, site,
			model_of(check)->sealed_endbr ?: OLDER_SEAL, ENDBR_SIZE,
			(struct cause){ MECH_ENDBR, BY_STATE, "sealed" });
}

int x86_replay_endbr(struct check *check, struct object *object)
{
	static const struct table_name name = { ".ibt_endbr_seal",
						"__ibt_endbr_seal",
						"__ibt_endbr_seal_end" };
	struct table table;

	if (find_table(object, name, sizeof(s32), &table))
		return -1;
	if (object == check->kernel)
		model_of(check)->sealed_endbr = elect_seal(object, &table);
	for (size_t i = 0; i < table.count; i++) {
		x86_seal_endbr(check, object, table_target(&table, i, 0));
		x86_seal_cfi(check, object, table_target(&table, i, 0));
	}
	return 0;
}
