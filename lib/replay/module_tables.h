/* SPDX-License-Identifier: GPL-2.0-only */
/* The tables in a module's rodata that the kernel sorts as it loads. */
#ifndef REPLAY_MODULE_TABLES_H
#define REPLAY_MODULE_TABLES_H

#include "replay/check.h"

bool is_sorted_at_load(const char *section);
/* A table cannot be sorted unless all of it, and of its twin, was read. */
bool lies_in_unsorted_table(const struct object *object, u64 address);
replay_step replay_table_sorts;

#endif
