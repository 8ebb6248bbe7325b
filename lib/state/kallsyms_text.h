/* SPDX-License-Identifier: GPL-2.0-only */
/* The lines of /proc/kallsyms. */
#ifndef STATE_KALLSYMS_TEXT_H
#define STATE_KALLSYMS_TEXT_H

#include "common/portable.h"

struct kallsyms_line {
	u64 address; /* 0 for a reader who may not see it */
	char type;
	const char *name;
	const char *owner; /* a module, "bpf" and the like; NULL for the kernel */
};

/*
 * Cuts the next symbol off *@text, and points @line into it. Returns false at the
 * end. Mapping symbols and lines of another form are passed over.
 */
bool next_kallsyms_line(char **text, struct kallsyms_line *line);

#endif
