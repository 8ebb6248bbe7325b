/* SPDX-License-Identifier: GPL-2.0-only */
/* What the CPUs tell us, in the form that the accounting takes. */
#ifndef STAT_RECORD_H
#define STAT_RECORD_H

#include "stat/events.h"

enum record_kind {
	RECORD_ENTRY,
	RECORD_RETURN,
	RECORD_DEATH, /* in place of the return of a function that ends its task */
	RECORD_SWITCH, /* the thread is leaving the CPU */
	RECORD_FORK, /* the thread is new */
	RECORD_EXEC,
	RECORD_EXIT,
	RECORD_GAP, /* this CPU may have lost records */
};

/* The thread ID of a task so far into its exit that it has none. */
#define TID_RELEASED UINT32_MAX

struct record {
	u64 time;
	u64 sequence; /* orders records of the same time */
	enum record_kind kind;
	u32 cpu, pid, tid;
	union {
		u32 function; /* entry, return */
		u32 parent; /* fork: the process that made it */
	};
	union {
		u64 frame; /* entry, return: equal for the two ends of a call, or 0 */
		u64 until; /* gap */
	};
	u64 counts[MAX_EVENTS]; /* entry, return, switch: the CPU's counters */
};

/* What a probe adds to its sample. */
struct probe_message {
	u64 frame;
	u32 function;
	u32 kind;
};

#endif
