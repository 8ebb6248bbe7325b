// SPDX-License-Identifier: GPL-2.0-only
/*
 * Replays bpf_arch_text_poke(). If a function that ftrace does not know happens to begin
 * with a NOP of five bytes, BPF writes its call there by itself.
 */
#include "replay/lists.h"
#include "replay/x86/insn.h"
#include "replay/x86/x86.h"

/* The trampoline that the kernel's table has for the function with that site, or 0. */
static u64 trampoline_of(struct check *check, u64 function)
{
	const struct blob *list = state_records(check->state, LIST_BPF_ENTRIES);
	const struct bpf_entry *all = list ? (void *)list->bytes : NULL;
	size_t count = list ? list->size / sizeof(*all) : 0;
	size_t at = count_below(all, count, sizeof(*all), function);

	return at < count && all[at].function == function ? all[at].trampoline :
							    0;
}

static void judge(struct check *check, struct object *object,
		  const struct dynamic_site *dynamic, struct site *site)
{
	u64 trampoline = trampoline_of(check, dynamic->target);
	const struct generated_code *named =
		generated_code_at(check, trampoline);
	u8 *code = object_bytes(object, site->address, BRANCH_SIZE);
	bool jumps = *object_live(object, site->address, 1) == OP_JMP;

	make_nops(code, BRANCH_SIZE, SHORT_NOPS);
	if (trampoline)
		make_branch(code, jumps ? OP_JMP : OP_CALL, site->address,
			    trampoline);
	set_cause(site,
		  (struct cause){ MECH_BPF, BY_STATE,
				  verdict_text(check->verdict,
					       "call to %s, without ftrace",
					       named ? named->name :
						       "a BPF trampoline") });
}

bool x86_explain_bpf_entry(struct check *check, struct object *object,
			   u64 address)
{
	const u8 *live = object_live(object, address, BRANCH_SIZE);
	const struct symbol *function;

	if (object != check->kernel || !live ||
	    (*live != OP_CALL && *live != OP_JMP) ||
	    !is_nop_fill(object_bytes(object, address, BRANCH_SIZE),
			 BRANCH_SIZE))
		return false;
	function = symbol_at(check->verdict, address);
	if (!function || (address != function->address &&
			  address != function->address + ENDBR_SIZE))
		return false;
	/* If the table could not be read, the site is in doubt as any hook is. */
	if (trampoline_of(check, function->address) !=
		    branch_target(live, address) &&
	    !check->live->failure)
		return false;
	object_add_dynamic_site(
		check, object, address, BRANCH_SIZE,
		(struct dynamic_site){ .judge = judge,
				       .target = function->address });
	return true;
}
