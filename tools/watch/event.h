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
	u32 program;
	bool is_bpf;
	char *name; /* to free() */
};

/*
 * @record has its header, and ends with the sample's TID and TIME. False for one that
 * is damaged or of no interest.
 */
bool decode_event(const u8 *record, size_t size, struct code_event *event);

#endif
