// SPDX-License-Identifier: GPL-2.0-only
#include "replay/x86/insn.h"
#include "util/util.h"
#include "watch/rings.h"

static const char *name_at(const struct verdict *outline, u64 address)
{
	const struct symbol *symbol = symbol_at(outline, address);

	return symbol ? symbol->name : "";
}

static bool is_branch(const u8 *code)
{
	return *code == OP_CALL || *code == OP_JMP;
}

/* A probe is a breakpoint, which may become a jump for a while. */
static enum deed deed_of_probe(const struct poke *poke)
{
	if (poke->size == 1)
		return *poke->new == OP_INT3 ? DEED_PROBE : DEED_UNPROBE;
	if (*poke->new == OP_JMP)
		return DEED_OPTIMISE;
	return *poke->old == OP_JMP ? DEED_NONE : DEED_PATCH;
}

/* ftrace points its own two calls elsewhere whenever it changes any hook. */
static bool is_in_ftrace(const struct verdict *outline, u64 address)
{
	const struct symbols *symbols = &outline->objects.items[0]->symbols;

	return address == symbol_address(symbols, "ftrace_call") ||
	       address == symbol_address(symbols, "ftrace_regs_call");
}

/* Before Linux 5.13, some CPUs got the K8's NOP. */
static bool is_ftrace_nop(const u8 *code)
{
	u8 k8[BRANCH_SIZE];

	make_atomic_nop(k8, sizeof(k8), K8_NOPS);
	return is_nop_fill(code, sizeof(k8)) || !memcmp(code, k8, sizeof(k8));
}

static enum deed deed_of(const struct verdict *outline,
			 const struct code_event *event)
{
	const struct poke *poke = &event->poke;

	if (*poke->old == OP_INT3 || *poke->new == OP_INT3)
		return deed_of_probe(poke);
	if (poke->size != BRANCH_SIZE)
		return DEED_PATCH;
	if (is_branch(poke->old) && is_branch(poke->new))
		return is_in_ftrace(outline, event->address) ? DEED_NONE :
							       DEED_REDIRECT;
	if (is_branch(poke->new) && is_ftrace_nop(poke->old))
		return DEED_HOOK;
	if (is_branch(poke->old) && is_ftrace_nop(poke->new))
		return DEED_UNHOOK;
	return DEED_PATCH;
}

/* Without a function it returns, if need be through a thunk. */
static u64 callee_of(const struct verdict *outline,
		     const struct code_event *event)
{
	u64 target = branch_target(event->poke.new, event->address);
	const char *name = name_at(outline, target);

	return *event->poke.new != OP_JMP || strstr(name, "_return_thunk") ||
			       starts_with(name, "__x86_return_") ?
		       0 :
		       target;
}

const struct poke_reader x86_poke_reader = { EM_X86_64, deed_of, callee_of };
