/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What a kernel has decided about its code, without the addresses that KASLR and the
 * allocator chose. It owns all that it holds, so it can outlive the verdict.
 */
#ifndef CHECK_DECISIONS_H
#define CHECK_DECISIONS_H

#include "replay/verdict.h"

/* A CPU feature, a static key or a static call. */
struct decision {
	enum control_kind kind;
	char *name;
	u64 place; /* tells duplicate symbols apart, and is the same in every boot */
	char *state; /* "on", "off" or what is called; NULL if it cannot be told */
	const char *initial; /* of a key: "on" or "off" in the file; or NULL */
	VEC(u64) sites; /* addresses, in order */
};

/* A changed site of any other mechanism. */
struct patch {
	u64 offset; /* in its object's text */
	u32 size;
	u8 mechanism;
	u8 checked;
	const char *state;
};

struct patched_object {
	char *name; /* "vmlinux", or a module's */
	struct build_id build_id;
	bool was_compared;
	VEC(struct patch) patches; /* by offset */
};

enum fact_kind {
	FACT_UNEXPLAINED,
	FACT_NOT_ALLOWED,
	FACT_HOOK, /* last, so that they can be appended in order */
	NR_FACT_KINDS,
};

/* Something that is there or not. */
struct fact {
	enum fact_kind kind;
	u64 sum; /* of what tells it from its duplicate symbols */
	const char *name;
	const char *detail;
	u64 place; /* for a hook, a sum of where it is; or 0 */
};

struct decisions {
	VEC(struct decision) all; /* by kind, name and place */
	VEC(struct patched_object) objects; /* by name */
	VEC(struct fact)
	facts; /* the caller may add these, in the order of compare_facts() */
	VEC(char *) states;
};

/* "feature", "key" and "call" */
extern const char *const control_names[NR_CONTROL_KINDS];

void decisions_of(const struct verdict *verdict, struct decisions *decisions);
void decisions_free(struct decisions *decisions);
/* The state of a static call that leads there; to free(). */
char *describe_callee(const struct verdict *verdict, u64 callee);
int compare_decisions(const void *left, const void *right);
int compare_objects(const void *left, const void *right);
int compare_facts(const void *left, const void *right);

/* Whether a tracer, a probe or a live patch is at work there. */
bool is_hooked(const struct site *site);
/* Whether it only records that some code has run once, which like boots need not share. */
bool is_once_key(const struct decision *decision);

/* differences.c: How two boots of one kernel build, or two moments of one boot, differ by decision. */

/* Its texts are constants, or belong to the two sets of decisions. */
struct difference {
	const char *kind; /* one of control_names, "module" or "mechanism" */
	const char *name;
	const char *this;
	const char *other;
	u64 sites;
	const struct fact *fact; /* in place of all those */
	bool is_new; /* only the other has that fact */
};

typedef VEC(struct difference) difference_list;

/* Those with the most sites come first, and the facts last. What one side cannot tell is no difference. */
difference_list differences_of(const struct decisions *this,
			       const struct decisions *other);
/* "key sched_schedstats: off -> on, 70 sites"; to free(). */
char *describe_difference(const struct difference *difference);
/* Adds a text to a checksum. */
u64 sum_text(u64 sum, const char *text);
/* The same for two kernels that have no differences, if both were checked by state. */
u64 fingerprint_of(const struct decisions *decisions);

#endif
