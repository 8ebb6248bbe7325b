/* SPDX-License-Identifier: GPL-2.0-only */
/* What a watch keeps of a full check: enough to name a poke, and to compare with the next. */
#ifndef WATCH_SCAN_H
#define WATCH_SCAN_H

#include <pthread.h>

#include "check/verify.h"
#include "output/report.h"

/* A site of a static key or a static call. */
struct decided_site {
	u64 address;
	u32 decision; /* an index into the decisions */
	bool is_trampoline; /* of a call */
	bool is_on; /* a key, when the site starts with @opcode */
	u8 opcode;
};

/* A line has said that a place was hooked or unhooked, before a check could. */
struct told_place {
	u64 place;
	u64 time;
	bool is_hooked;
};

/* A hook, under one of the keys by which an event can know it. */
struct sighting {
	u64 key; /* its program's ID, or the sum_of_place() of a target or of its kind */
	u64 hook; /* its sum */
	u64 first_seen; /* the end of that check */
	bool is_idle; /* a program that is attached nowhere */
};

struct scan {
	u64 began;
	int status;
	bool source_failed; /* so what it lacks may still be there */
	bool metrics_failed;
	bool knows_hooks;
	const char *reason; /* for EXIT_TROUBLE */
	/*
	 * Only the kernel's identity, and its objects' names, extents and symbols. An object
	 * has a path if it was compared.
	 */
	struct verdict outline;
	struct decisions decisions; /* pokes keep the states up to date */
	u64 *poked_at; /* for each decision */
	VEC(struct decided_site) sites; /* by address */
	VEC(struct sighting) sightings; /* see compare_sightings() */
	VEC(struct told_place) told;
};

/* Adds to an empty @scan, which needs nothing of @report afterwards. */
void scan_fill(struct scan *scan, struct report *report);
/* Takes over both texts. */
void scan_add_fact(struct scan *scan, enum fact_kind kind, u64 sum, char *name,
		   char *detail);
/* For a check that could not be made. */
void scan_fail(struct scan *scan, const char *reason);
void scan_free(struct scan *scan);

static inline bool scan_is_empty(const struct scan *scan)
{
	return !scan->outline.objects.count;
}

/* Another module may get its addresses. */
void scan_forget_module(struct scan *scan, const char *name);
/* NULL if no key or call has a site there. */
const struct decided_site *decided_site_at(const struct scan *scan,
					   u64 address);
/* Takes from @known when each hook was first seen. */
void scan_inherit(struct scan *scan, const struct scan *known);
bool scan_has_program(const struct scan *scan, u32 program);
/* Whether a hook with that key has turned up, which an event of that @time can have made. */
bool scan_has_hook_since(const struct scan *scan, u64 key, u64 time);
bool scan_has_module(const struct scan *scan, const char *name);
/* The same for anywhere in one function. */
u64 sum_of_place(const char *name);

/* checker.c: Makes full checks on a thread of its own, so that events need not wait for them. */

struct checker {
	struct verify_options verify;
	struct report_options report;
	int fd; /* an eventfd, which can be read once a check is done */
	bool is_busy;
	pthread_t thread;
	struct scan scan;
};

void checker_start(struct checker *checker);
/* Waits for the check, and hands over its scan. */
struct scan checker_finish(struct checker *checker);

#endif
