/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * perf's events from every CPU. Each has two rings: one for code, which wakes us at once,
 * and one for the names of processes, which does only when it is half full.
 * With an allow-list it also has one for each event of attach_probes.c, which is like the first.
 */
#ifndef WATCH_RINGS_H
#define WATCH_RINGS_H

#include <linux/perf_event.h>

#include "common/note.h"
#include "replay/verdict.h"
#include "watch/event.h"

struct ring {
	int cpu;
	bool is_for_code;
	u64 trace_event; /* or 0 */
	int fd; /* -1 while the CPU is offline */
	struct perf_event_mmap_page *page;
	bool counts_losses; /* the kernel does since Linux 6.0 */
	u64 lost;
};

struct rings {
	int fd; /* can be read when they should be drained */
	VEC(struct ring) all;
	VEC(struct code_event) pending; /* too new to be sure of their order */
	u64 sequence;
	bool overflowed; /* in the last drain, with no count of what was lost */
};

typedef void event_handler(void *context, const struct code_event *event);

/* Call rings_close() after a failure too. The error is a clause. */
int rings_open(struct rings *rings, const struct attach_probes *probes);
void rings_close(struct rings *rings);

/* Hands on the events in order of time. Returns how many about code were lost. */
u64 rings_drain(struct rings *rings, event_handler *handle, void *context);
/*
 * A CPU's events end when it goes offline. Listens to those that have come online, and
 * returns how many those are. Drain first.
 */
size_t rings_renew(struct rings *rings);

/* What a poke's bytes mean, on an architecture whose kernel tells of pokes. */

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

/* uevents.c: The kernel's notices that modules and CPUs come and go, of which perf says nothing. */

struct uevent {
	enum {
		UEVENT_OTHER,
		UEVENT_MODULE_ADDED,
		UEVENT_MODULE_REMOVED,
		UEVENT_CPU,
	} kind;
	char module[sizeof(((struct vp_module *)0)->name)];
};

/* A descriptor to poll, or -1: then those changes wait for the next full check. */
int uevents_open(void);
/* False once there is no more. */
bool uevent_read(int fd, struct uevent *uevent);

#endif
