/* SPDX-License-Identifier: GPL-2.0-only */
/* ftrace's users, each a struct ftrace_ops. */
#ifndef STATE_TRACERS_H
#define STATE_TRACERS_H

#include "state/walk.h"

struct hash_entry {
	u64 address;
	u64 direct;
};

typedef VEC(struct hash_entry) site_set; /* by address */

node_list registered_tracers(struct walk *walk);
u64 tracer_callback(struct walk *walk, u64 ops);
bool is_fprobe_callback(const struct walk *walk, u64 callback);
/* The sites that it calls for. If *@on_all, those that it leaves out instead. */
node_list tracer_sites(struct walk *walk, u64 ops, bool *on_all);
/* The sites that have a direct call, each with its trampoline. */
site_set direct_calls(struct walk *walk);
const struct hash_entry *find_entry(const site_set *set, u64 address);

#endif
