/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns records, in order of time, into each function's totals. */
#ifndef STAT_LEDGER_H
#define STAT_LEDGER_H

#include "stat/record.h"
#include "util/memory.h"

/* Bucket N holds times of N bits: from 2^(N-1) ns up to 2^N. Its slices are equally wide. */
#define NR_BUCKETS 64
#define SLICE_BITS 4
#define NR_SLICES (1 << SLICE_BITS)

struct amounts {
	u64 wall;
	u64 counts[MAX_EVENTS];
};

struct totals {
	u64 calls; /* seen from entry to return; the sums cover only these */
	u64 recursive; /* those of them inside another */
	struct amounts sum; /* what recursive calls share is in it once */
	u64 shortest, longest;
	u64 histogram[NR_BUCKETS][NR_SLICES];

	u64 missed_returns; /* over, but no return was seen */
	u64 discarded; /* records may have been lost meanwhile */
	u64 unfinished; /* not known to be over at the end */
	u64 unmatched_returns; /* no entry was seen */
};

static inline u64 bucket_start(size_t bucket)
{
	return bucket ? 1ULL << (bucket - 1) : 0;
}

u64 calls_in_bucket(const struct totals *totals, size_t bucket);
/* The wall time that so many of a hundred calls do not exceed, to within 1 part in 32. */
u64 percentile_of(const struct totals *totals, u32 percent);

enum scope {
	SCOPE_PROCESS, /* @pid, and the children that it makes */
	SCOPE_COMMAND, /* the same, from its exec on */
	SCOPE_ALL_BUT, /* all but @pid */
};

struct ledger_cpu {
	u64 counts[MAX_EVENTS];
	u64 gap_end;
};

struct ledger {
	enum scope scope;
	u32 pid;
	size_t nr_events;
	struct totals *totals; /* by function */
	u64 start, end; /* probe hits outside do not count */

	u64 gap_end; /* of any CPU */
	u8 *followed; /* a bit for each process */
	VEC(struct ledger_cpu) cpus;
	struct thread **threads; /* a hash table of those inside a call */
};

/* Set the members from @scope to @end first. */
void ledger_begin(struct ledger *ledger);
void ledger_add(void *ledger, const struct record *record);
/* Accounts for the calls that are still open, and frees all but the totals. */
void ledger_end(struct ledger *ledger);

#endif
