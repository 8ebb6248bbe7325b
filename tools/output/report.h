/* SPDX-License-Identifier: GPL-2.0-only */
/* The part of a verdict that the user asked about, and the ways to print it. */
#ifndef OUTPUT_REPORT_H
#define OUTPUT_REPORT_H

#include <stdio.h>

#include "check/allow_list.h"
#include "check/compare.h"
#include "check/decisions.h"
#include "check/outcome.h"

#define JSON_VERSION 1
/* How the name of a tracepoint's static key starts. */
#define TRACEPOINT_KEY "tracepoint "

#define EXIT_UNEXPLAINED VMLINUX_UNEXPLAINED
#define EXIT_NOT_ALLOWED VMLINUX_NOT_ALLOWED
#define NR_STATUSES 4

/* By exit status, for JSON and metrics. */
extern const char *const verdict_names[NR_STATUSES];

struct report_options {
	char *const *patterns; /* functions, modules or globs; ends with NULL */
	bool only[NR_MECHANISMS];
	bool has_only;
	VEC(const char *) places; /* of --at */
	const struct report_list *list; /* or NULL */
	const struct verdict *other; /* of --compare, or NULL */
	const struct allow_list *allowed; /* or NULL */
	bool learn;
	bool dmesg;
	bool diff;
	bool json;
	bool metrics;
	const char *metrics_file; /* or NULL */
	u64 began; /* the check; see clock_now() */
	bool strict;
	bool colour;
	bool on_terminal;
	bool no_pager;
	const char *source_dir;
};

struct finding {
	u64 address;
	const struct object *object;
	const struct site *site;
};

typedef VEC(struct finding) finding_list;

struct total {
	u64 sites;
	u64 bytes;
	u64 by_form;
};

struct attached_site {
	u64 address;
	const struct hook *hook;
};

struct report {
	const struct verdict *verdict;
	const struct report_options *options;
	range_list ranges; /* what the names stand for; empty means everything */
	VEC(const struct decision *) named; /* the decisions among the names */
	struct decisions decisions; /* see report_decisions() */
	struct total totals[NR_MECHANISMS];
	finding_list listed; /* by address, as are the next two */
	finding_list unconfirmed;
	finding_list unchecked_changes; /* those of them that have no mechanism */
	VEC(struct gap) gaps;
	VEC(struct attached_site) attached; /* by address; only for --diff */
	finding_list accepted; /* unexplained, but covered by a rule of --allow */
	refusal_list refusals; /* by --allow */
	u64 unexplained; /* among what was asked about */
	char *incomplete; /* why this report cannot be a pass, or NULL */
	struct sources *sources;
};

/* The verdict. The status, the first line, the JSON and the metrics all print this. */
int report_status(const struct report *report);
/* Made on first need. */
const struct decisions *report_decisions(struct report *report);

void print_summary(FILE *out, const struct report *report);
/* What is unexplained, then hooks, then the routine sites. */
void print_diff(FILE *out, const struct report *report);
void print_hunk(FILE *out, const struct report *report,
		const struct finding *finding);
void print_json(FILE *out, const struct report *report);

const char *checked_name(const struct site *site);

/* Bytes that have changed, where nothing could say whether that is right. */
static inline bool is_unchecked_change(const struct site *site)
{
	return site->mechanism == MECH_UNEXPLAINED &&
	       site->checked == UNCONFIRMED;
}

#endif
