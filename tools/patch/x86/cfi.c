// SPDX-License-Identifier: GPL-2.0-only
/*
 * Clang's kCFI puts a type hash before each function and a check before each
 * indirect call. The kernel stirs the hashes, and may turn both into FineIBT.
 */
#include "patch/x86/x86.h"

enum {
	CFI_ABSENT,
	CFI_OFF,
	CFI_KCFI,
	CFI_FINEIBT
};
enum {
	PREAMBLE_SIZE = 16,
	KCFI_HASH_AT = 1,
	FINEIBT_HASH_AT = 7,
	CALLER_SIZE = 14,
	CALLER_HASH_AT = 2
};

#define OP_MOV_EAX 0xb8
#define MOV_R10D 0xba41
#define SKIP_CHECK (OP_JMP_SHORT | (CALLER_SIZE - SHORT_BRANCH_SIZE) << 8)
#define STIR 0x80200003

struct tables {
	struct table preambles;
	struct table calls;
};

static bool looks_like_endbr(u32 value)
{
	const u32 endbr32_bit = 1 << 24;

	return value == OLDER_SEAL || (value & ~endbr32_bit) == ENDBR;
}

/* No seed leaves the hashes alone. */
static u32 rehash(const struct x86_model *model, u32 hash)
{
	hash ^= model->cfi_seed;
	while (model->cfi_seed &&
	       (looks_like_endbr(hash) || looks_like_endbr(-hash)))
		hash = hash >> 1 ^ (hash & 1 ? STIR : 0);
	return hash;
}

static const u8 *template(const struct check *check, const char *name,
			  size_t size)
{
	return object_bytes(check->kernel, kernel_symbol(check, name), size);
}

static int elect_mode(const struct object *kernel, const struct table *calls)
{
	ballot_box box = {};

	for (size_t i = 0; i < calls->count; i++) {
		u64 site = table_target(calls, i, 0) - CALLER_SIZE;
		const u8 *live = object_live(kernel, site, CALLER_SIZE),
			 *disk = object_disk(kernel, site, CALLER_SIZE);

		if (live && get16(disk) == MOV_R10D)
			vote(&box, 0,
			     get16(live) == SKIP_CHECK		? CFI_OFF :
			     get64(live + 6) == get64(disk + 6) ? CFI_KCFI :
								  CFI_FINEIBT,
			     1);
	}
	return elect(&box, CFI_KCFI);
}

static u32 elect_seed(const struct object *kernel,
		      const struct table *preambles, int mode)
{
	ballot_box box = {};

	for (size_t i = 0; i < preambles->count; i++) {
		u64 site = table_target(preambles, i, 0);
		const u8 *live = object_live(kernel, site, PREAMBLE_SIZE),
			 *disk = object_disk(kernel, site, PREAMBLE_SIZE);

		if (live)
			vote(&box, 0,
			     get32(disk + KCFI_HASH_AT) ^
				     get32(live + (mode == CFI_FINEIBT ?
							   FINEIBT_HASH_AT :
							   KCFI_HASH_AT)),
			     1);
	}
	return elect(&box, 0);
}

static int choose_mode(struct check *check, const struct tables *tables)
{
	struct x86_model *model = model_of(check);
	u64 mode, seed;

	if (!tables->preambles.count)
		return 0;
	if (kernel_symbol(check, "fineibt_caller_end") -
			    kernel_symbol(check, "fineibt_caller_start") !=
		    CALLER_SIZE ||
	    kernel_symbol(check, "fineibt_paranoid_start") ||
	    !template(check, "fineibt_caller_start", CALLER_SIZE) ||
	    !template(check, "fineibt_preamble_start", PREAMBLE_SIZE))
		return unknown_table(".cfi_sites");
	if (!kernel_variable(check, "cfi_mode", sizeof(u32), &mode) ||
	    !kernel_variable(check, "cfi_seed", sizeof(u32), &seed)) {
		model->cfi_checked = BY_FORM;
		mode = elect_mode(check->kernel, &tables->calls);
		seed = elect_seed(check->kernel, &tables->preambles, mode);
	}
	model->cfi_mode = mode;
	model->cfi_seed = seed;
	return 0;
}

static struct cause cause_of(const struct x86_model *model)
{
	return (struct cause){ MECH_CFI, model->cfi_checked,
			       model->cfi_mode == CFI_FINEIBT ? "FineIBT" :
			       model->cfi_mode == CFI_KCFI    ? "kCFI" :
								"off" };
}

static void replay_preamble(struct check *check, struct object *object,
			    u64 site)
{
	const struct x86_model *model = model_of(check);
	const u8 *old = object_bytes(object, site, PREAMBLE_SIZE);
	bool fine = model->cfi_mode == CFI_FINEIBT;
	u8 code[PREAMBLE_SIZE];

	if (!old || *old != OP_MOV_EAX)
		return;
	memcpy(code,
	       fine ? template(check, "fineibt_preamble_start", PREAMBLE_SIZE) :
		      old,
	       PREAMBLE_SIZE);
	put_number(code + (fine ? FINEIBT_HASH_AT : KCFI_HASH_AT),
		   rehash(model, get32(old + KCFI_HASH_AT)), sizeof(u32));
	object_patch(object, site, code,
		     fine ? PREAMBLE_SIZE : KCFI_HASH_AT + sizeof(u32),
		     cause_of(model));
	if (fine)
		x86_seal_endbr(check, object, site + PREAMBLE_SIZE);
}

/* kCFI's check holds the hash negated; FineIBT's holds it as it is. */
static void replay_caller(struct check *check, struct object *object, u64 site)
{
	const struct x86_model *model = model_of(check);
	const u8 *old = object_bytes(object, site, CALLER_SIZE);
	bool fine = model->cfi_mode == CFI_FINEIBT;
	u8 code[CALLER_SIZE];
	u32 hash;

	if (!old || get16(old) != MOV_R10D || !get32(old + CALLER_HASH_AT))
		return;
	hash = rehash(model, -get32(old + CALLER_HASH_AT));
	memcpy(code,
	       fine ? template(check, "fineibt_caller_start", CALLER_SIZE) :
		      old,
	       CALLER_SIZE);
	put_number(code + CALLER_HASH_AT, fine ? hash : -hash, sizeof(u32));
	if (model->cfi_mode == CFI_OFF)
		put_number(code, SKIP_CHECK, sizeof(u16));
	object_patch(object, site, code, CALLER_SIZE, cause_of(model));
}

int x86_replay_cfi(struct check *check, struct object *object)
{
	static const struct table_name preambles = { ".cfi_sites",
						     "__cfi_sites",
						     "__cfi_sites_end" };
	static const struct table_name calls = { ".retpoline_sites",
						 "__retpoline_sites",
						 "__retpoline_sites_end" };
	struct tables tables;

	if (find_table(object, preambles, sizeof(s32), &tables.preambles) ||
	    find_table(object, calls, sizeof(s32), &tables.calls) ||
	    (object == check->kernel && choose_mode(check, &tables)))
		return -1;
	if (model_of(check)->cfi_mode == CFI_ABSENT)
		return 0;
	for (size_t i = 0; i < tables.preambles.count; i++)
		replay_preamble(check, object,
				table_target(&tables.preambles, i, 0));
	for (size_t i = 0; i < tables.calls.count; i++)
		replay_caller(check, object,
			      table_target(&tables.calls, i, 0) - CALLER_SIZE);
	return 0;
}

void x86_seal_cfi(struct check *check, struct object *object, u64 function)
{
	const struct x86_model *model = model_of(check);
	const u8 *old =
		object_bytes(object, function - PREAMBLE_SIZE, PREAMBLE_SIZE);
	bool fine = model->cfi_mode == CFI_FINEIBT;
	u8 code[PREAMBLE_SIZE];

	if (!old || (!fine && model->cfi_mode != CFI_KCFI))
		return;
	memcpy(code, old, sizeof(code));
	if (fine && get32(code) == ENDBR)
		put_number(code, OLDER_SEAL, ENDBR_SIZE);
	put_number(code + (fine ? FINEIBT_HASH_AT : KCFI_HASH_AT), 0,
		   sizeof(u32));
	object_patch(object, function - PREAMBLE_SIZE, code, sizeof(code),
		     (struct cause){ MECH_CFI, model->cfi_checked, "sealed" });
}
