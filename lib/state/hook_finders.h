/* SPDX-License-Identifier: GPL-2.0-only */
/* Each adds the hooks of one of the kernel's facilities, if the kernel has it. */
#ifndef STATE_HOOK_FINDERS_H
#define STATE_HOOK_FINDERS_H

#include "state/hook_records.h"

typedef void hook_finder(struct walk *walk, found_hooks *hooks);

hook_finder find_kprobes, find_fprobes, find_ftrace_users, find_tracepoints,
	find_trampolines;

/* The code of each BPF trampoline, by address. */
node_list trampoline_images(struct walk *walk);

#endif
