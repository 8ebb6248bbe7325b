/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The entry and return probes of one function. Each is a tiny BPF program that
 * makes its CPU take a sample. Only file descriptors hold them, so the kernel
 * removes them however this process ends.
 */
#ifndef STAT_PROBES_H
#define STAT_PROBES_H

#include "stat/functions.h"

enum probe_kind {
	/* Follows any number of calls at once, and is never preempted. */
	PROBE_FPROBE,
	/* As many, but a CPU skips it while a preempted task is inside; needs BTF. */
	PROBE_FENTRY,
	/* Follows max(10, 2 * CPUs) calls at once, of nearly any function. */
	PROBE_KPROBE,
	NR_PROBE_KINDS,
};

/* More functions than this share one pair of fprobes, since the kernel attaches and removes each pair slowly. */
#define MOST_WITH_OWN_PROBES 16

struct probe_pair {
	enum probe_kind kind;
	bool misses_returns; /* if too many calls overlap */
	int programs[2], links[2]; /* by RECORD_ENTRY and RECORD_RETURN */
};

static inline struct probe_pair no_probes(enum probe_kind kind)
{
	return (struct probe_pair){ kind, false, { -1, -1 }, { -1, -1 } };
}

struct probe_request {
	const struct function *function;
	u32 number; /* comes back in its records */
	int outputs; /* the map of each CPU's event to sample */
	enum probe_kind first_choice;
};

/* Kinds are tried in their order, from this one on. */
enum probe_kind best_probe_kind(const struct text_symbols *symbols);
int probes_attach(struct probe_pair *pair, const struct probe_request *request);
/* One pair for all of @functions that it can take, which get @is_taken set. False for none. */
bool probes_attach_shared(struct probe_pair *pair,
			  const struct function *functions, size_t count,
			  int outputs, bool *is_taken);
bool never_returns(const struct function *function);
/* How often the kernel has passed over one, as a probe was already running. */
u64 probes_skipped(const struct probe_pair *pair);
void probes_detach(struct probe_pair *pair);

#endif
