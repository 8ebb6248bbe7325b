/* SPDX-License-Identifier: GPL-2.0-only */
/* The architectures that can be replayed. */
#ifndef REPLAY_ARCHES_H
#define REPLAY_ARCHES_H

#include "replay/check.h"

/* By ELF's number for it; NULL if it is not known. */
const struct arch *arch_for_machine(u16 machine);

/*
 * Replays the alternatives of a process's copy of the vDSO. @file is the kernel
 * that it came from. With no kernel state to ask, the sites of each CPU feature
 * must agree among themselves.
 */
int replay_mapped_vdso(const struct kernel_file *file, const char *release,
		       struct verdict *verdict, struct object *vdso);

#endif
