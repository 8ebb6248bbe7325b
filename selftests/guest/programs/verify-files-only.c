// SPDX-License-Identifier: GPL-2.0-only
/*
 * The benchmark's peer: verify-vmlinux without hooks, page tables, stubs and pointers.
 * The linker takes these functions in place of the library's.
 */
#include "check/steps.h"
#include "verify-vmlinux.c" /* NOLINT(bugprone-suspicious-include) */

void read_code_map(struct check *check)
{
	check->verdict->why_no_code = "this is the benchmark's peer";
}

void report_unowned_code(struct check *check)
{
	(void)check;
}

void check_stubs(struct check *check, bool caught_patching)
{
	(void)check;
	(void)caught_patching;
}

void check_pointers(struct check *check)
{
	(void)check;
}

void read_history(struct verdict *verdict, struct state *state, bool wants_log)
{
	(void)verdict, (void)state, (void)wants_log;
}

void take_inventory(struct verdict *verdict, struct state *state,
		    const struct module_list *modules, bool with_holders)
{
	(void)verdict;
	(void)state;
	(void)modules;
	(void)with_holders;
}
