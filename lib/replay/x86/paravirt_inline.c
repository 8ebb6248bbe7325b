// SPDX-License-Identifier: GPL-2.0-only
/*
 * Replays native_patch() and paravirt_patch_default(), which kernels had up to
 * Linux 5.12. The first is used everywhere but in a paravirtualised Xen guest, and
 * falls back on the second.
 */
#include "replay/x86/insn.h"
#include "replay/x86/x86.h"

static const struct inlined {
	const char *function;
	const char *code; /* NULL for a jump to it, since it never returns */
	u8 size;
	bool only_native;
} inlined[] = {
	{ "native_irq_disable", "\xfa", 1, true },
	{ "native_irq_enable", "\xfb", 1, true },
	{ "native_save_fl", "\x9c\x58", 2, true },
	{ "native_restore_fl", "\x57\x9d", 2, true },
	{ "native_read_cr2", "\x0f\x20\xd0", 3, true },
	{ "__native_read_cr3", "\x0f\x20\xd8", 3, true },
	{ "native_write_cr3", "\x0f\x22\xdf", 3, true },
	{ "native_wbinvd", "\x0f\x09", 2, true },
	{ "native_swapgs", "\x0f\x01\xf8", 3, true },
	{ "native_usergs_sysret64", "\x0f\x01\xf8\x48\x0f\x07", 6, true },
	{ "__raw_callee_save___native_queued_spin_unlock", "\xc6\x07\x00", 3,
	  true },
	{ "__raw_callee_save___native_vcpu_is_preempted", "\x31\xc0", 2, true },
	{ "_paravirt_ident_64", "\x48\x89\xf8", 3, false },
	{ "native_iret", NULL, BRANCH_SIZE, false },
	{ "xen_iret", NULL, BRANCH_SIZE, false },
	{ "xen_sysret64", NULL, BRANCH_SIZE, false },
};

/* By address, since each file that uses an inline function can have a copy of it. */
static const struct inlined *find_inlined(const struct check *check,
					  u64 function)
{
	const struct symbols *symbols = &check->kernel->symbols;

	for (const struct symbol *symbol = symbol_below(symbols, function);
	     symbol && symbol->address == function;
	     symbol = next_alias(symbols, symbol))
		for (size_t i = 0; i < ARRAY_SIZE(inlined); i++)
			if (!strcmp(symbol->name, inlined[i].function))
				return &inlined[i];
	return NULL;
}

bool x86_inlines_paravirt(const struct check *check)
{
	return kernel_symbol(check, "native_patch");
}

bool x86_shows_native_patch(const struct check *check, u64 function)
{
	return find_inlined(check, function) == &inlined[0];
}

u32 x86_inline_paravirt(const struct check *check, u64 site, u64 function,
			bool native, u8 *code)
{
	static const struct inlined ud2 = { NULL, "\x0f\x0b", 2, false };
	const struct inlined *found = function ? find_inlined(check, function) :
						 &ud2;

	if (!found || (found->only_native && !native))
		return 0;
	if (found->code)
		memcpy(code, found->code, found->size);
	else
		make_branch(code, OP_JMP, site, function);
	return found->size;
}
