// SPDX-License-Identifier: GPL-2.0-only
/*
 * Replays apply_seal_endbr() of arch/x86/kernel/alternative.c. A function that nothing
 * calls indirectly loses its ENDBR, so that IBT stops any indirect call to it.
 */
#include "replay/x86/x86.h"

/* Enough sites to find the NOP, whatever few of them are wrong. */
#define SAMPLE 1024

const struct table_kind x86_sealed_functions = {
	.name = { ".ibt_endbr_seal", "__ibt_endbr_seal",
		  "__ibt_endbr_seal_end" },
	.comes_with = "ibt_save",
};

/* No symbol tells which NOP a kernel writes, so most of its sites decide. */
static u32 elect_seal(const struct object *kernel,
		      const struct site_table *table)
{
	size_t newer = 0, asked = 0;

	for (size_t i = 0; i < table->count;
	     i += table->count / SAMPLE + 1, asked++) {
		const u8 *live =
			object_live(kernel, site_at(table, i), ENDBR_SIZE);

		newer += live && get32(live) == NEWER_SEAL;
	}
	return newer > asked / 2 ? NEWER_SEAL : OLDER_SEAL;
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
	struct site_table table;

	if (open_table(object, check->types, &x86_sealed_functions, &table))
		return -1;
	if (object == check->kernel)
		model_of(check)->sealed_endbr = elect_seal(object, &table);
	for_each_local_site(i, site, object, &table)
		x86_seal_endbr(check, object, site);
	return 0;
}
