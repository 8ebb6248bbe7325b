/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns perf's events into lines, one for each decision. */
#ifndef WATCH_EVENT_TEXT_H
#define WATCH_EVENT_TEXT_H

#include "watch/line.h"
#include "watch/poke_reader.h"
#include "watch/scan.h"

/* Pokes of one kind by one process, with nothing between them. */
struct burst {
	enum deed deed; /* DEED_NONE: there is none */
	struct actor actor;
	u64 began;
	u64 last;
	VEC(char *) places;
};

struct narrator {
	const struct printer *printer;
	struct survey *survey;
	const struct poke_reader *reader;
	struct commands *commands;
	VEC(struct vp_range)
	scaffolding; /* ftrace's trampolines, probes' slots */
	struct burst burst;
	bool wants_check; /* only a full check can say whose a change is, and if it is sound */
};

/* An event_handler. */
void narrate(void *context, const struct code_event *event);
/* When the burst will count as over; UINT64_MAX if there is none. */
u64 burst_deadline(const struct narrator *narrator);
void end_burst(struct narrator *narrator);
void narrator_free(struct narrator *narrator);

#endif
