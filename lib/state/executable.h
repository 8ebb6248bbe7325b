/* SPDX-License-Identifier: GPL-2.0-only */
/* Searches the kernel's page tables for what it can execute. */
#ifndef STATE_EXECUTABLE_H
#define STATE_EXECUTABLE_H

#include "state/code_arch.h"

/* By address, and all without an owner. Adds what it leaves out to @unseen. */
code_map find_executable(struct walk *walk, const struct code_arch *arch,
			 const struct paging *paging, code_map *unseen);

#endif
