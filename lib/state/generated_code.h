/* SPDX-License-Identifier: GPL-2.0-only */
/* Code that the kernel made as it ran: BPF programs, trampolines and probe pages. */
#ifndef STATE_GENERATED_CODE_H
#define STATE_GENERATED_CODE_H

#include "state/records.h"

/* As /proc/kallsyms has it in brackets. */
extern const char *const generated_owners[NR_GENERATED_KINDS];

/* Records from the lines of /proc/kallsyms, which give no sizes. Cuts @text up. */
struct blob parse_generated_code(char *text);
/* Adds the sizes of BPF code to such records, where the kernel's own list agrees. */
void measure_bpf_code(const struct facts *facts, struct blob *records);

#endif
