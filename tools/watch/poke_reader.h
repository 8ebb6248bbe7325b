/* SPDX-License-Identifier: GPL-2.0-only */
/* What a poke's bytes mean, on an architecture whose kernel tells of pokes. */
#ifndef WATCH_POKE_READER_H
#define WATCH_POKE_READER_H

#include "replay/verdict.h"
#include "watch/event.h"

enum deed {
	DEED_NONE, /* it only goes with another poke */
	DEED_HOOK,
	DEED_UNHOOK,
	DEED_REDIRECT,
	DEED_PROBE,
	DEED_UNPROBE,
	DEED_OPTIMISE,
	DEED_PATCH,
	NR_DEEDS,
};

struct poke_reader {
	u16 machine;
	/* For a place that is no site of a key or a static call. */
	enum deed (*deed_of)(const struct verdict *outline,
			     const struct code_event *event);
	/* Where a static call's trampoline now leads; 0 for nowhere. */
	u64 (*callee_of)(const struct verdict *outline,
			 const struct code_event *event);
};

extern const struct poke_reader x86_poke_reader;

#endif
