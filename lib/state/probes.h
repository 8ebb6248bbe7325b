/* SPDX-License-Identifier: GPL-2.0-only */
/* The kprobes in kprobe_table. */
#ifndef STATE_PROBES_H
#define STATE_PROBES_H

#include "state/records.h"

struct kprobe_entry {
	struct probe probe;
	u64 kprobe; /* its own struct kprobe */
};

typedef VEC(struct kprobe_entry) kprobe_list;

kprobe_list all_kprobes(struct walk *walk);

#endif
