/* SPDX-License-Identifier: GPL-2.0-only */
/* The parts of a report, each from a file of its own. */
#ifndef OUTPUT_PRINTERS_H
#define OUTPUT_PRINTERS_H

#include "output/frame.h"
#include "output/json.h"
#include "output/report.h"
#include "replay/object.h"
#include "util/json.h"

/* outcome.c: Prints what was asked of a verdict, and works out the exit status. */

/* Returns the exit status, or -1 with an error. */
int report_verdict(const struct verdict *verdict,
		   const struct report_options *options);

/* gather.c: Picks from a verdict what the user asked about. */

/* Fails if a pattern matches nothing. Free @report whatever the result. */
int report_init(struct report *report, const struct verdict *verdict,
		const struct report_options *options);
void report_free(struct report *report);

/* selection.c: The addresses that the names and globs on the command line stand for. */

/*
 * Fails if a name matches nothing. One that matches something that was not
 * compared makes the report incomplete.
 */
int select_names(struct report *report, range_list *ranges);
bool is_selected(const range_list *ranges, struct vp_range range);
/* For struct verify_options. It is empty unless all that was asked about is code. */
range_list find_scope(const struct verdict *verdict,
		      const void *report_options);

/* gaps.c: What was not compared, and when that forbids a pass. */

#define STRICT_REASON \
	"something was left unchecked, which --strict does not allow. The report says what."

/* Forbids status 0. Only the first reason is kept. */
PRINTF_LIKE(2)
void mark_incomplete(struct report *report, const char *format, ...);
/* The same, for something that the user asked about, which lies at @address. */
void mark_not_compared(struct report *report, const char *name, u64 address);
/* The same, for a gap that failed. */
void mark_failure(struct report *report, const struct gap *gap);
/* The same, for a change that may be right or wrong. */
void mark_unconfirmed(struct report *report, const struct site *site);
/* The same, if the report's scope has a gap that some reader could close; under --strict, any. */
void judge_gaps(struct report *report);

/* The gap that holds @address, or that stands for its whole object; or NULL. */
const struct gap *gap_at(const struct verdict *verdict, u64 address);
bool is_whole_check(const struct gap *gap);
bool is_whole_module(const struct gap *gap);
size_t count_compared_modules(const struct verdict *verdict);

void print_gaps(FILE *out, const struct report *report, bool only_failed);

/* sentence.c: The verdict in words that need no manual. */

/* What was found, in what, from which source, and what was left out. */
void print_sentence(FILE *out, const struct report *report);

/* code_summary.c: How far a check went beyond the files' code and constants. */

/* Not a process, and not just some functions. */
bool is_whole_kernel(const struct report *report);
/* A sentence and a space, or an empty string; to free. */
char *describe_code_checked(const struct report *report);
void print_code_unchecked(FILE *out, const struct report *report);
void json_set_code_summary(json_object *summary, const struct verdict *verdict);

/* allowed.c: What --allow prints. */

/* These three do nothing without --allow. The first fills in the report's @refusals. */
void apply_allow_list(struct report *report);
void print_refusals(FILE *out, const struct report *report);
void json_print_refusals(FILE *out, const struct report *report);

/* accepted.c: The findings and gaps that an allow-list can accept, and those that it does. */

bool is_accepted_site(const struct report *report,
		      const struct finding *finding);
bool is_accepted_gap(const struct report *report, const struct gap *gap);
/* Both return the rule that accepts it or would, to free(), or NULL. */
char *site_rule(const struct report *report, const struct finding *finding);
char *gap_rule(const struct gap *gap);
/* Both take over @rule, and do nothing without one. */
void print_wanted_rule(FILE *out, const struct report *report, char *rule);
void json_set_rule(json_object *item, char *rule);

size_t count_accepted(const struct report *report);
void print_accepted(FILE *out, const struct report *report);

/* learnt.c: What --learn prints. */

/* An allow-list that the verdict passes. Prints nothing if it fails. */
int print_learnt(FILE *out, const struct report *report);

/* attached.c: What is explained, but came from outside the kernel's build: hooks and foreign modules. */

/* The report's lines about them, if there are any. */
void print_additions(FILE *out, const struct report *report);

/* For a listing, so that it can say who is attached at a site. */
void index_hooks(struct report *report);
void print_attached(FILE *out, const struct report *report,
		    const struct site *site);
void json_set_attached(json_object *item, const struct report *report,
		       const struct site *site);

/* answers.c: Was the instruction at this address modified, and by what? */

struct answer {
	const struct place *place;
	const struct object *object; /* NULL: not checked */
	const struct site *site; /* NULL: not modified */
};

typedef VEC(struct answer) answer_list;

answer_list answers_for(const struct verdict *verdict,
			const struct places *places);
void print_answer(FILE *out, const struct report *report,
		  const struct answer *answer);
json_object *answer_record(const struct report *report,
			   const struct answer *answer);

/* at.c: --at: the answers as a report. */

/* The answers decide what counts as unexplained, and may make the report incomplete. */
void print_answers(FILE *out, struct report *report,
		   const struct places *places);

/* crash.c: What the kernel says of itself: its log, how it crashed, and what tainted it. */

/* These three do nothing for a kernel that has not crashed, or does not tell. */
void print_crash(FILE *out, const struct report *report);
void json_set_crash(json_object *head, const struct report *report);
void print_context(FILE *out, const struct report *report);

int print_log(FILE *out, const struct verdict *verdict);

/* comparison.c: --compare: how two kernels of one build differ, by decision. */

/* A difference, or a finding in either kernel, counts as unexplained in @report. */
void print_comparison(FILE *out, struct report *report);

/* lists.c: What --list can list. Each list has a row in lists.c, and a file of its own. */

/* An array of objects, to be freed. May call mark_incomplete(). */
typedef json_object *list_maker(struct report *report);
/* Prints those same records for people. */
typedef void list_printer(FILE *out, const struct report *report,
			  json_object *records);

struct report_list {
	const char *name; /* for --list, and of the array in the JSON */
	list_maker *make;
	list_printer *print;
};

/* NULL, with an error that names them all, if there is none. */
const struct report_list *list_named(const char *name);
/* Prints the list that the options name, as text or within the JSON report. */
void print_list(FILE *out, struct report *report);

/* list_code.c: --list code: all executable memory, and whose it is. */

list_maker list_code;
list_printer print_code;

/* list_decisions.c: --list features, keys and calls. */

list_maker list_features, list_keys, list_calls;
list_printer print_features, print_keys, print_calls;

/* list_hooks.c: --list hooks: what is attached to the kernel, and who owns it. */

list_maker list_hooks;
list_printer print_hooks;

json_object *hook_record(const struct hook *hook);
/* Only its kind, handler and owner. */
json_object *short_hook_record(const struct hook *hook);

/* list_modules.c: --list modules: where each loaded module came from. */

list_maker list_modules;
list_printer print_modules;

/* provenance.c: Who signed a module's file, and which package owns it. */

struct provenance {
	const struct object *module;
	char *signer; /* as the file names it, unverified; or NULL */
	char *package; /* or NULL */
};

typedef VEC(struct provenance) provenance_list;

/* Fills in the rest for each @module, from libkmod, and from dpkg or rpm. */
void find_provenance(provenance_list *list);
void provenance_free(provenance_list *list);

/* metrics.c: A check in Prometheus's text format; docs/fleet.md lists the metrics. */

/* Each name gets "vmlinux_" in front. */
void begin_gauge(FILE *out, const char *name, const char *help);
void print_gauge(FILE *out, const char *name, u64 value, const char *help);
/* All but the value. @labels has names and values in turn, and ends with NULL. */
void print_metric_name(FILE *out, const char *name, const char *const *labels);

/* @report is NULL for a check that could not be made. */
void print_metrics(FILE *out, const struct report_options *options,
		   struct report *report);

/* metrics_file.c: --metrics-file: a collector sees the old metrics or the new ones, and never a part. */

/*
 * Does nothing without the option. @report is as for print_metrics(). It complains of a
 * failure itself and returns false, since the check has its own outcome to report.
 */
bool save_metrics(const struct report_options *options, struct report *report);
/* The part that any program needs. @inputs are spared. Errors do not name @path. */
int write_metrics_file(const char *path, const char *text, size_t size,
		       const char *const *inputs, size_t nr_inputs);
/* Removes an earlier run's metrics, where no new ones can be written. It needs no memory. */
void withdraw_metrics(const char *path);
/* Until it is called with NULL, ending the program does that too, as a lack of memory or a lost page does. */
void guard_metrics(const char *path);

#endif
