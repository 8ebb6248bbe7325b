/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The running kernel's lists as it prints them, for a kernel without types:
 *
 *	LIST_FTRACE		tracefs's enabled_functions
 *	LIST_KPROBES		debugfs's kprobes/list; empty if all are disarmed
 *	LIST_GENERATED_CODE	those lines of /proc/kallsyms
 *	LIST_LIVEPATCHES	lines of PATCH/OBJECT/FUNCTION,POSITION, from sysfs
 */
#ifndef STATE_STATE_LISTS_H
#define STATE_STATE_LISTS_H

#include "state/records.h"

/* Whether that errno means no such list, or none for us, and not a failed read. */
bool is_simply_absent(int error);
/* Returns text to free(), or NULL with errno set. */
char *read_state_list(enum state_list list);
/* The same for any file of tracefs, whether that is mounted or not. */
char *read_tracefs(const char *name);

#endif
