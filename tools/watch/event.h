/* SPDX-License-Identifier: GPL-2.0-only */
/* One of perf's records about code or processes. */
#ifndef WATCH_EVENT_H
#define WATCH_EVENT_H

#include "util/memory.h"

#define COMMAND_SIZE 16
/* No instruction is longer. */
#define LONGEST_POKE 16

enum event_kind {
	EVENT_POKE,
	EVENT_CODE_ADDED,
	EVENT_CODE_REMOVED,
	EVENT_NAME, /* the process is now called @name */
	EVENT_FORK,
	EVENT_PROGRAM_LOADED, /* it follows the EVENT_CODE_ADDED of its functions */
	/* These come from attach_probes.c. */
	EVENT_PROGRAM_ATTACHED,
	EVENT_TRACEPOINT_HOOKED,
	EVENT_KPROBE_ENABLED,
	EVENT_UPROBE_ADDED,
	EVENT_BREAKPOINT_ADDED,
	EVENT_MODULE_LOADED,
	NR_EVENT_KINDS,
};

struct poke {
	u16 size; /* of which only the start is kept */
	u8 old[LONGEST_POKE];
	u8 new[LONGEST_POKE];
};

struct code_event {
	u64 time;
	u64 sequence;
	enum event_kind kind;
	s32 pid; /* 0 or less: an interrupt, or outside our PID namespace */
	s32 parent;
	u64 address;
	struct poke poke;
	u32 code_size;
	u32 program, program_type;
	u32 taints; /* of a module */
	bool is_bpf;
	char *name; /* to free() */
};

/*
 * @record has its header, and ends with the sample's TID and TIME. False for one that
 * is damaged or of no interest.
 */
bool decode_event(const u8 *record, size_t size, struct code_event *event);

/*
 * attach_probes.c
 *
 * Most attachments patch nothing, and perf has no record for them. To hold them against an
 * allow-list, kprobes report the calls of the functions that they all go through.
 */

/* The IDs of two trace events, for entries and for returns; 0 where there is none. */
struct attach_probes {
	u64 ids[2];
};

#define NO_KPROBES 1

/* Returns 0, NO_KPROBES or -1. The error is a clause. */
int attach_probes_define(struct attach_probes *probes);
/* Call once their perf events are closed. */
void attach_probes_remove(void);

/* What each of them reports, behind the 24 bytes that a return probe's event starts with. */
struct attach_report {
	u8 head[24];
	u64 address;
	u32 kind, value, program_type;
	u16 name_at, name_size;
};

#endif
