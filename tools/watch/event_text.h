/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns perf's events into lines, one for each decision. */
#ifndef WATCH_EVENT_TEXT_H
#define WATCH_EVENT_TEXT_H

#include "output/terminal.h"
#include "util/json.h"
#include "watch/event.h"
#include "watch/rings.h"
#include "watch/scan.h"

/* commands.c: The names of processes, which have often ended by the time that their events are read. */

struct actor {
	s32 pid; /* 0: not known */
	char command[COMMAND_SIZE];
};

/* A cache of fixed size, to free(). It starts with the processes that exist now. */
struct commands *commands_new(void);
/* Takes an EVENT_NAME or an EVENT_FORK. */
void commands_learn(struct commands *commands, const struct code_event *event);
struct actor actor_of(struct commands *commands, s32 pid);

/* line.c: One line of a watch, as text or as JSON; docs/watch.md lists the events. */

struct printer {
	FILE *out;
	const struct report_options *options;
};

struct line {
	u64 time;
	const char *event;
	enum colour colour;
	const struct actor *actor; /* who did it, if an event says so */
	/* The rest is for JSON, which leaves out what is NULL or 0. */
	const char *kind;
	const char *name;
	const char *from;
	const char *to;
	u64 sites;
	json_object *more; /* further keys; it is taken over */
};

PRINTF_LIKE(3)
void say_line(const struct printer *printer, struct line line,
	      const char *format, ...);

/* event_text.c */

/* The kernel patches in batches, with pauses between them. */
#define LONGEST_PAUSE (250 * MILLISECOND)
#define LONGEST_BURST (30 * SECOND)

/* Pokes of one kind by one process, with nothing between them. */
struct burst {
	enum deed deed; /* DEED_NONE: there is none */
	struct actor actor;
	u64 began;
	u64 last;
	VEC(char *) places;
};

/* libbpf asks what the kernel can do by loading tiny programs and closing them. */
struct feature_probes {
	struct actor actor;
	u64 began;
	u64 last;
	u64 count;
	struct code_event
		open; /* has a name while it may yet turn out to be one */
};

/* What an event has told, and no check has seen yet. */
struct unjudged {
	u64 time;
	struct actor actor;
	enum unjudged_kind {
		UNJUDGED_PLACE,
		UNJUDGED_KIND, /* of a hook whose place is not known */
		UNJUDGED_PROGRAM,
		UNJUDGED_MODULE,
	} kind;
	bool is_foreign; /* a module */
	u32 program; /* 0 until its event has come */
	const char *program_type; /* once it was attached */
	char *name;
};

struct event_printer {
	const struct printer *printer;
	struct scan *scan;
	const struct poke_reader *reader;
	struct commands *commands;
	VEC(struct vp_range)
	scaffolding; /* ftrace's trampolines, probes' slots */
	struct burst burst;
	struct feature_probes probes;
	VEC(struct unjudged) unjudged; /* only with an allow-list */
	bool wants_check; /* only a full check can say whose a change is, and if it is sound */
};

/* An event_handler. */
void print_event(void *context, const struct code_event *event);
/* When the burst will count as over; UINT64_MAX if there is none. */
u64 burst_deadline(const struct event_printer *event_printer);
void end_burst(struct event_printer *event_printer);
void event_printer_free(struct event_printer *event_printer);

/* programs.c: The lines for BPF programs that come and go. */

/* These two take an EVENT_CODE_ADDED or an EVENT_CODE_REMOVED. The first says if it fits. */
bool add_to_feature_probes(struct feature_probes *probes,
			   const struct code_event *event);
void tell_program(struct event_printer *event_printer,
		  const struct code_event *event);
/* UINT64_MAX if none are waiting to be told. */
u64 feature_probes_deadline(const struct feature_probes *probes);
void end_feature_probes(struct event_printer *event_printer);
/* The name in a symbol "bpf_prog_TAG_NAME", which may be empty; NULL for other symbols. */
const char *program_name_in(const char *symbol);
bool is_feature_probe_name(const char *name);

/* unjudged.c: Holds what was gone before a check could see it against the allow-list. */

/* Takes an EVENT_CODE_ADDED or an EVENT_PROGRAM_LOADED. */
void note_program(struct event_printer *event_printer,
		  const struct code_event *event);
void note_attachment(struct event_printer *event_printer,
		     const struct code_event *event, const char *place);
/* Takes the events of attach_probes.c. */
void note_reported(struct event_printer *event_printer,
		   const struct code_event *event);
/* Judges all that came before @scan began and is not in it. Returns whether all is allowed. */
bool judge_unseen(struct event_printer *event_printer, const struct scan *scan);

/* difference.c: What a full check has found that the watch has not yet said. */

/*
 * @known is empty at the first check. @fresh takes on what pokes have told since it
 * began, which it may have been too early to see.
 */
void say_changes(const struct printer *printer, const struct scan *known,
		 struct scan *fresh);
void say_verdict(const struct printer *printer, const struct scan *scan);

#endif
