// SPDX-License-Identifier: GPL-2.0-only
#include "replay/mechanism.h"

const struct mechanism_info mechanisms[NR_MECHANISMS] = {
	[MECH_RELOCATION] = { .name = "relocation",
			      .meaning = "addresses filled in at load",
			      .on_request = true,
			      .mid_instruction = true,
			      .by_linking = true },
	[MECH_TABLE_SORT] = { .name = "table-sort",
			      .meaning = "a module's tables, sorted at load",
			      .on_request = true },
	[MECH_BOOT_LEFTOVER] = { .name = "boot-leftover",
				 .meaning =
					 "side effects of unpacking and boot",
				 .on_request = true },
	[MECH_PLT] = { .name = "plt",
		       .meaning = "stubs for far branches",
		       .by_linking = true },
	[MECH_ALTERNATIVE] = { .name = "alternative",
			       .meaning = "code chosen for this CPU" },
	[MECH_PARAVIRT] = { .name = "paravirt",
			    .meaning = "hypervisor hooks made direct" },
	[MECH_CFI] = { .name = "cfi",
		       .meaning = "control-flow hashes and checks" },
	[MECH_RETPOLINE] = { .name = "retpoline",
			     .meaning = "indirect branches, as mitigated" },
	[MECH_RETURN] = { .name = "return",
			  .meaning = "returns, as mitigated" },
	[MECH_CALL_DEPTH] = { .name = "call-depth",
			      .meaning = "call depth tracking" },
	[MECH_ENDBR] = { .name = "endbr",
			 .meaning = "unused branch targets sealed" },
	[MECH_SMP_LOCK] = { .name = "smp-lock",
			    .meaning = "lock prefixes dropped on one CPU" },
	[MECH_RUNTIME_CONST] = { .name = "runtime-const",
				 .meaning = "boot-time values made immediates",
				 .mid_instruction = true },
	[MECH_FTRACE] = { .name = "ftrace",
			  .meaning = "function tracing hooks",
			  .attaches = true },
	[MECH_JUMP_LABEL] = { .name = "jump-label",
			      .meaning = "branches on static keys" },
	[MECH_STATIC_CALL] = { .name = "static-call",
			       .meaning = "function pointers made direct" },
	[MECH_KPROBE] = { .name = "kprobe",
			  .meaning = "probes",
			  .attaches = true },
	[MECH_LIVEPATCH] = { .name = "livepatch",
			     .meaning = "functions replaced by a live patch",
			     .attaches = true },
	[MECH_BPF] = { .name = "bpf",
		       .meaning = "BPF trampolines",
		       .attaches = true },
	[MECH_POINTER] = { .name = "pointer",
			   .meaning = "function pointers set at run time",
			   .on_request = true },
	[MECH_TEXT_RELOCATION] = { .name = "text-reloc",
				   .meaning = "addresses that the loader wrote",
				   .mid_instruction = true },
	[MECH_UPROBE] = { .name = "uprobe",
			  .meaning = "probes in a process",
			  .attaches = true },
	[MECH_BREAKPOINT] = { .name = "breakpoint",
			      .meaning = "a debugger's traps",
			      .attaches = true },
	[MECH_REVERTED] = { .name = "reverted",
			    .meaning = "patches taken out again",
			    .mid_instruction = true },
	[MECH_UNEXPLAINED] = { .name = "unexplained",
			       .meaning = "no mechanism writes these bytes",
			       .mid_instruction = true },
};

enum mechanism mechanism_named(const char *name)
{
	enum mechanism mechanism = 0;

	while (mechanism < NR_MECHANISMS &&
	       strcmp(mechanisms[mechanism].name, name) != 0)
		mechanism++;
	return mechanism;
}
