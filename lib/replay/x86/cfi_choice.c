// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds what cfi_parse_cmdline() and __apply_fineibt() of arch/x86/kernel/alternative.c
 * decided. Where no variable can be read, the live sites vote.
 */
#include "replay/replay.h"
#include "replay/votes.h"
#include "replay/x86/cfi_choice.h"
#include "replay/x86/insn.h"

#define PLACEHOLDER "\x78\x56\x34\x12"

enum question {
	MODE,
	SEED,
	BRANCHES_TO_TRAP,
	PARANOID,
	ITS,
	BHI,
	ONLY_WARNS,
};

static struct cfi_template find_template(const struct check *check,
					 const char *first, const char *last)
{
	u64 start = kernel_symbol(check, first);
	u64 size = kernel_symbol(check, last) - start;
	const u8 *bytes = size <= MAX_TEMPLATE ?
				  object_bytes(check->kernel, start, size) :
				  NULL;
	const u8 *hash = bytes ? memmem(bytes, size, PLACEHOLDER, sizeof(u32)) :
				 NULL;

	return hash ? (struct cfi_template){ bytes, size, hash - bytes } :
		      (struct cfi_template){};
}

/* Since Linux 6.18 the preamble takes in the function's own ENDBR. */
static bool find_templates(const struct check *check, struct cfi_choice *choice)
{
	choice->preamble = find_template(check, "fineibt_preamble_start",
					 "fineibt_preamble_end");
	choice->caller = find_template(check, "fineibt_caller_start",
				       "fineibt_caller_end");
	choice->paranoid_caller = find_template(check, "fineibt_paranoid_start",
						"fineibt_paranoid_end");
	choice->bhi_at = choice->preamble.hash_at + sizeof(u32);
	return (choice->preamble.size == PREAMBLE_SIZE ||
		choice->preamble.size == PREAMBLE_SIZE + ENDBR_SIZE) &&
	       choice->bhi_at + BRANCH_SIZE <= PREAMBLE_SIZE &&
	       choice->caller.size == CALLER_SIZE &&
	       (choice->paranoid_caller.size == MAX_TEMPLATE ||
		!kernel_symbol(check, "fineibt_paranoid_start"));
}

static void vote_on_caller(const struct object *kernel, u64 site,
			   const struct cfi_choice *choice, ballot_box *box)
{
	const u32 load_at = CALLER_HASH_AT + sizeof(u32);
	const u8 *live = object_live(kernel, site, MAX_TEMPLATE),
		 *disk = object_bytes(kernel, site, MAX_TEMPLATE),
		 *paranoid = choice->paranoid_caller.bytes;

	if (!live || get16(disk) != MOV_R10D)
		return;
	vote(box, MODE,
	     get16(live) == SKIP_CHECK			    ? CFI_OFF :
	     get32(live + load_at) == get32(disk + load_at) ? CFI_KCFI :
							      CFI_FINEIBT,
	     1);
	vote(box, BRANCHES_TO_TRAP,
	     get32(live + CALLER_TRAP_AT) == BRANCH_TO_TRAP, 1);
	if (!paranoid)
		return;
	vote(box, PARANOID, get64(live + load_at) == get64(paranoid + load_at),
	     1);
	if (cfi_is_prone_to_its(site))
		vote(box, ITS, live[CALLER_SIZE] != paranoid[CALLER_SIZE], 1);
}

static void vote_on_preamble(const struct object *kernel, u64 site,
			     const struct cfi_choice *choice, ballot_box *box)
{
	const u8 *live = object_live(kernel, site, PREAMBLE_SIZE),
		 *disk = object_bytes(kernel, site, PREAMBLE_SIZE);
	bool fine = live && cfi_arity(live) < 0;
	u32 hash = live ? get32(live + (fine ? choice->preamble.hash_at :
					       KCFI_HASH_AT)) :
			  0;

	if (!hash)
		return;
	vote(box, SEED, get32(disk + KCFI_HASH_AT) ^ hash, 1);
	if (fine && cfi_arity(disk) > 0)
		vote(box, BHI,
		     get32(live + choice->bhi_at) !=
			     get32(choice->preamble.bytes + choice->bhi_at),
		     1);
	if (fine && cfi_arity(disk) == 1)
		vote(box, ONLY_WARNS,
		     live[PREAMBLE_SIZE - BRANCH_SIZE] == OP_CALL, 1);
}

static u64 elected(const ballot_box *box, enum question question)
{
	u64 answer = question == MODE ? CFI_KCFI : 0;

	vote_result(box, question, &answer);
	return answer;
}

static u64 decide(struct check *check, const char *variable, u64 by_vote,
		  struct cfi_choice *choice)
{
	u64 value;

	if (state_variable(check->state, variable, &value))
		return value;
	choice->checked = BY_FORM;
	return by_vote;
}

static void decide_on_fineibt(struct check *check, const ballot_box *box,
			      struct cfi_choice *choice)
{
	choice->paranoid =
		choice->paranoid_caller.bytes &&
		decide(check, "cfi_paranoid", elected(box, PARANOID), choice);
	choice->its = elected(box, ITS);
	choice->bhi = kernel_symbol(check, "__bhi_args") &&
		      decide(check, "cfi_bhi", elected(box, BHI), choice);
	choice->only_warns =
		choice->bhi &&
		decide(check, "cfi_warn", elected(box, ONLY_WARNS), choice);
}

int x86_find_cfi_choice(struct check *check, const struct cfi_tables *tables,
			struct cfi_choice *choice)
{
	ballot_box box = {};
	u64 mode;

	if (!tables->preambles.count)
		return 0;
	if (!find_templates(check, choice))
		return unknown_table(".cfi_sites");
	for (size_t i = 0; i < tables->calls.count; i++)
		vote_on_caller(check->kernel,
			       site_at(&tables->calls, i) - CALLER_SIZE, choice,
			       &box);
	for (size_t i = 0; i < tables->preambles.count; i++)
		vote_on_preamble(check->kernel, site_at(&tables->preambles, i),
				 choice, &box);
	count_votes(&box);
	mode = decide(check, "cfi_mode", elected(&box, MODE), choice);
	choice->seed = decide(check, "cfi_seed", elected(&box, SEED), choice);
	/* No symbol tells which kernels do this. */
	choice->branches_to_trap = choice->preamble.size > PREAMBLE_SIZE &&
				   elected(&box, BRANCHES_TO_TRAP);
	if (mode == CFI_FINEIBT)
		decide_on_fineibt(check, &box, choice);
	vec_free(&box);
	if (mode > CFI_FINEIBT)
		return fail(
			"it is in a CFI mode that this program does not know");
	choice->mode = mode;
	return 0;
}
