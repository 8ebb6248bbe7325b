// SPDX-License-Identifier: GPL-2.0-only
/*
 * Replays __apply_fineibt() and poison_cfi() of arch/x86/kernel/alternative.c.
 *
 * Clang's kCFI puts a hash of its type before each function, in a "preamble", and a
 * check of that hash before each indirect call. At boot the kernel mixes a random seed
 * into the hashes. It then keeps the checks, skips them, or turns both sides into
 * FineIBT, where the callee does the checking.
 */
#include "replay/x86/x86.h"

/* The taps of the shift register that steps a hash on. */
#define STIR 0x80200003
#define BHI_THUNK_SIZE 32

/* Linux 6.15 brought the paranoid callers, and began to look before it writes. */
static bool is_careful(const struct cfi_choice *cfi)
{
	return cfi->paranoid_caller.bytes;
}

static bool has_long_preamble(const struct cfi_choice *cfi)
{
	return cfi->preamble.size > PREAMBLE_SIZE;
}

static u32 seal_of(const struct cfi_choice *cfi)
{
	return has_long_preamble(cfi) ? NEWER_SEAL : OLDER_SEAL;
}

static bool looks_like_endbr(const struct cfi_choice *cfi, u32 value)
{
	const u32 endbr32_bit = 1 << 24;

	return value == seal_of(cfi) || (value & ~endbr32_bit) == ENDBR;
}

/*
 * A hash that looked like an ENDBR would be a branch target, so the kernel steps it on.
 * A seed of 0 means that randomisation is off.
 */
static u32 rehash(const struct cfi_choice *cfi, u32 hash)
{
	hash ^= cfi->seed;
	while (cfi->seed &&
	       (looks_like_endbr(cfi, hash) || looks_like_endbr(cfi, -hash)))
		hash = hash >> 1 ^ (hash & 1 ? STIR : 0);
	return hash;
}

static struct cause cause_of(const struct cfi_choice *cfi)
{
	static const char *const fine[2][2] = {
		{ "FineIBT", "FineIBT with BHI" },
		{ "paranoid FineIBT", "paranoid FineIBT with BHI" },
	};

	return (struct cause){ MECH_CFI, cfi->checked,
			       cfi->mode == CFI_FINEIBT ?
				       fine[cfi->paranoid][cfi->bhi] :
			       cfi->mode == CFI_KCFI ? "kCFI" :
						       "off" };
}

static u32 fill_in(const struct cfi_template *template, u32 hash, u8 *code)
{
	memcpy(code, template->bytes, template->size);
	put_number(code + template->hash_at, hash, sizeof(u32));
	return template->size;
}

/* One argument is spoilt in place, and more by a thunk. Returns the preamble's size. */
static u32 spoil_arguments(const struct check *check, u64 site, int arity,
			   u8 *code)
{
	static const u8 older_inline[] = { 0x49, 0x0f, 0x45, 0xfa, 0x75,
					   0xf5, 0x0f, 0x1f, 0x00 };
	const struct cfi_choice *cfi = &model_of(check)->cfi;
	const u32 call_at = PREAMBLE_SIZE - BRANCH_SIZE;
	u32 size = MAX_TEMPLATE - cfi->bhi_at;
	const u8 *in_place =
		size == sizeof(older_inline) ?
			older_inline :
			object_bytes(check->kernel,
				     kernel_symbol(check, "fineibt_bhi1_start"),
				     size);

	if (arity == 1 && !cfi->only_warns && in_place) {
		memcpy(code + cfi->bhi_at, in_place, size);
		return MAX_TEMPLATE;
	}
	memset(code + cfi->bhi_at, OP_CS, call_at - cfi->bhi_at);
	make_branch(code + call_at, OP_CALL, site + call_at,
		    kernel_symbol(check, "__bhi_args") +
			    (u64)arity * BHI_THUNK_SIZE);
	return cfi->preamble.size;
}

static void replay_preamble(struct check *check, struct object *object,
			    u64 site)
{
	const struct cfi_choice *cfi = &model_of(check)->cfi;
	const u8 *old = object_bytes(object, site, PREAMBLE_SIZE + ENDBR_SIZE);
	u8 code[MAX_TEMPLATE];
	u32 hash, size;

	if (!old || cfi_arity(old) < 0)
		return;
	hash = rehash(cfi, get32(old + KCFI_HASH_AT));
	if (cfi->mode != CFI_FINEIBT ||
	    (is_careful(cfi) &&
	     !looks_like_endbr(cfi, get32(old + PREAMBLE_SIZE)))) {
		*code = *old;
		put_number(code + KCFI_HASH_AT, hash, sizeof(u32));
		object_patch(object, site, code, KCFI_HASH_AT + sizeof(u32),
			     cause_of(cfi));
		return;
	}
	size = fill_in(&cfi->preamble, hash, code);
	if (cfi->bhi && cfi_arity(old))
		size = spoil_arguments(check, site, cfi_arity(old), code);
	object_patch(object, site, code, size, cause_of(cfi));
	x86_seal_endbr(check, object, site + PREAMBLE_SIZE);
}

/* The template takes in the branch, as a call. Where ITS threatens, a thunk has its end. */
static void replay_paranoid_caller(struct check *check, struct object *object,
				   u64 site, u32 hash)
{
	const struct cfi_choice *cfi = &model_of(check)->cfi;
	const u8 *old = object_bytes(object, site, MAX_TEMPLATE);
	struct cause cause = cause_of(cfi);
	u8 code[MAX_TEMPLATE];

	if (!old)
		return;
	fill_in(&cfi->paranoid_caller, hash, code);
	if (cfi->its && cfi_is_prone_to_its(site))
		x86_make_paranoid_its_branch(check, object, site + CALLER_SIZE,
					     code + CALLER_SIZE, &cause);
	else if (old[MAX_TEMPLATE - BRANCH_SIZE] == OP_JMP)
		memcpy(code + CALLER_SIZE + SHORT_BRANCH_SIZE,
		       (u8[]){ OP_REX_B, 0xff, 0xe3,
			       has_long_preamble(cfi) ? OP_INT3 : OP_NOP },
		       4);
	object_patch(object, site, code, MAX_TEMPLATE, cause);
}

/* kCFI's check holds the hash negated; FineIBT's holds it as it is. */
static void replay_caller(struct check *check, struct object *object, u64 site)
{
	const struct cfi_choice *cfi = &model_of(check)->cfi;
	const u8 *old = object_bytes(object, site, CALLER_SIZE);
	u8 code[CALLER_SIZE];
	u32 hash;

	if (!old || get16(old) != MOV_R10D || !get32(old + CALLER_HASH_AT))
		return;
	hash = rehash(cfi, -get32(old + CALLER_HASH_AT));
	if (cfi->paranoid) {
		replay_paranoid_caller(check, object, site, hash);
		return;
	}
	memcpy(code, old, CALLER_SIZE);
	put_number(code + CALLER_HASH_AT, -hash, sizeof(u32));
	if (cfi->mode == CFI_FINEIBT)
		fill_in(&cfi->caller, hash, code);
	else if (cfi->mode == CFI_OFF)
		put_number(code, SKIP_CHECK, sizeof(u16));
	else if (cfi->branches_to_trap)
		put_number(code + CALLER_TRAP_AT, BRANCH_TO_TRAP, sizeof(u32));
	object_patch(object, site, code, CALLER_SIZE, cause_of(cfi));
}

int x86_replay_cfi(struct check *check, struct object *object)
{
	static const struct table_kind preambles = {
		.name = { ".cfi_sites", "__cfi_sites", "__cfi_sites_end" },
		.comes_with = "fineibt_preamble_start",
	};
	struct cfi_choice *cfi = &model_of(check)->cfi;
	struct cfi_tables tables;

	if (open_table(object, check->types, &preambles, &tables.preambles) ||
	    open_table(object, check->types, &x86_retpoline_sites,
		       &tables.calls) ||
	    (object == check->kernel &&
	     x86_find_cfi_choice(check, &tables, cfi)))
		return -1;
	if (cfi->mode == CFI_ABSENT)
		return 0;
	for (size_t i = 0; i < tables.preambles.count; i++)
		replay_preamble(check, object, site_at(&tables.preambles, i));
	for (size_t i = 0; i < tables.calls.count; i++)
		replay_caller(check, object,
			      site_at(&tables.calls, i) - CALLER_SIZE);
	return 0;
}

/* A sealed function loses its hash too, so that no check can match it. */
static void seal_preamble(struct check *check, struct object *object,
			  u64 function)
{
	const struct cfi_choice *cfi = &model_of(check)->cfi;
	const u8 *old =
		object_bytes(object, function - PREAMBLE_SIZE, PREAMBLE_SIZE);
	bool fine = cfi->mode == CFI_FINEIBT;
	u8 code[PREAMBLE_SIZE];

	if (!old || (!fine && cfi->mode != CFI_KCFI))
		return;
	if (is_careful(cfi) &&
	    !(fine ? looks_like_endbr(cfi, get32(old)) : cfi_arity(old) >= 0))
		return;
	memcpy(code, old, sizeof(code));
	if (fine && get32(code) == ENDBR)
		put_number(code, seal_of(cfi), ENDBR_SIZE);
	put_number(code + (fine ? cfi->preamble.hash_at : KCFI_HASH_AT), 0,
		   sizeof(u32));
	object_patch(object, function - PREAMBLE_SIZE, code, sizeof(code),
		     (struct cause){ MECH_CFI, cfi->checked, "sealed" });
}

int x86_replay_cfi_seals(struct check *check, struct object *object)
{
	struct site_table table;

	if (open_table(object, check->types, &x86_sealed_functions, &table))
		return -1;
	for (size_t i = 0; i < table.count; i++)
		seal_preamble(check, object, site_at(&table, i));
	return 0;
}
