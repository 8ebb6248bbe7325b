// SPDX-License-Identifier: GPL-2.0-only
/*
 * A line is full of numbers and words that are no places: dates, PIDs, registers,
 * a lock's address, a call's target. So only the formats below count. The one
 * that matches furthest to the left wins, and of two there the one listed first.
 */
#include "output/frame.h"

enum condition {
	ALWAYS,
	IF_KNOWN, /* the name is a live symbol */
	IF_UNLOGGED, /* in a log, a lone word or number is just a message */
	IF_FRAME_LIKE, /* known, or written as only a frame is */
};

struct format {
	const char *pattern; /* see frame_pattern.h */
	enum frame_kind kind;
	enum condition condition;
};

static const struct format at_the_start[] = {
	/* As typed. A name such as "add" is a number too. */
	{ "%a$", FRAME, ALWAYS },
	{ "%n$", FRAME, IF_KNOWN },
	{ "%h$", FRAME, IF_UNLOGGED },
	{ "%o$", FRAME, IF_UNLOGGED },
	{ "%n$", FRAME, IF_UNLOGGED },
	{ "%y$", FRAME, IF_KNOWN },
	{ "%n:$", FRAME, IF_KNOWN },
	/* crash's bt, then gdb's */
	{ "#%d [%x] %n at %h", FRAME, ALWAYS },
	{ "#%d %a in %n", INLINED_FRAME, ALWAYS },
	{ "#%d %a in", FRAME, ALWAYS },
	{ "#0 %n (", FRAME, ALWAYS },
	{ "#%d %n (", OUTER_FRAME, ALWAYS },
	/* Comments, and the parts of an oops that hold no place */
	{ "# %d:*at: %o", FRAME, ALWAYS },
	{ "#", NO_FRAME, ALWAYS },
	{ "Code:", NO_FRAME, ALWAYS },
	{ "Modules linked in:", NO_FRAME, ALWAYS },
	{ "Kernel Offset: %h", SLIDE, ALWAYS },
	/* Dumps of a stack, and of KASAN's shadow */
	{ "%x %x", NO_FRAME, ALWAYS },
	{ "%x: %x", NO_FRAME, ALWAYS },
	{ "%x: %b %b %b %b %b %b %b %b %b %b %b %b %b %b %b %b", NO_FRAME,
	  ALWAYS },
	/* lockdep, with the lock's address first */
	{ "%x (*at: %o", FRAME, ALWAYS },
	/* perf script, gdb's x/i, objdump and /proc/kallsyms */
	{ "%a %n (inlined)", INLINED_FRAME, ALWAYS },
	{ "%a <%n>", INLINED_FRAME, ALWAYS },
	{ "%a %o", FRAME, ALWAYS },
	{ "%a %n (", FRAME, ALWAYS },
	{ "%a %n$", FRAME, ALWAYS },
	{ "%a", FRAME, ALWAYS },
	/* objdump on a file that is not linked, whose numbers are no addresses */
	{ "%h:\t", NO_FRAME, ALWAYS },
	{ "%h: %b ", NO_FRAME, ALWAYS },
	{ "%h:*<-- trapping", NO_FRAME, ALWAYS },
	/* A PID or a count before the place, or else a short address of user space */
	{ "%d %w$", FRAME, IF_UNLOGGED },
	{ "%d %n$", FRAME, IF_KNOWN },
	{ "%w %n$", FRAME, IF_UNLOGGED },
	{ "%w *(/", FRAME, IF_UNLOGGED },
	/* gdb's info symbol, and a key of a bpftrace map */
	{ "%n in section", FRAME, ALWAYS },
	{ "@*[%n]:", FRAME, IF_KNOWN },
	{}
};

static const struct format anywhere[] = {
	/* The kernel's backtraces and registers */
	{ "[<%a>] %o", FRAME, ALWAYS },
	{ "[<%c>]", FRAME, ALWAYS },
	{ "RIP: %d:%h", FRAME, ALWAYS },
	{ "%n (%f", FRAME, ALWAYS }, /* after decode_stacktrace.sh */
	{ "%p : %a %o", FRAME, ALWAYS },
	{ "%p : %a", FRAME, ALWAYS },
	{ "%r : %x", NO_FRAME, ALWAYS },
	{ "%r : %h:%x", NO_FRAME, ALWAYS },
	/* perf script, and gdb's print */
	{ "%a %n (inlined)", INLINED_FRAME, ALWAYS },
	{ "%a <%n>", INLINED_FRAME, ALWAYS },
	{ "%a %o", FRAME, ALWAYS },
	{ "%a %n ([", FRAME, ALWAYS },
	{ "%h %n (/", FRAME, ALWAYS },
	{ "%h [unknown]", FRAME, ALWAYS },
	{ "%a %n$", FRAME, IF_KNOWN },
	{ "%t: %a$", FRAME, ALWAYS },
	{ "%t:*: %a$", FRAME, ALWAYS },
	{ "%t:*: %a %n$", FRAME, ALWAYS },
	{ "%d %a$", FRAME, IF_UNLOGGED },
	/* perf report */
	{ "[k] %n", FRAME, ALWAYS },
	{ "[k] %h", FRAME, ALWAYS },
	{ "[.] %y", USER_FRAME, ALWAYS },
	{ "--%n$", FRAME, IF_UNLOGGED },
	{ "--%h$", FRAME, IF_UNLOGGED },
	/* ftrace's function, whose caller is left out, and function_graph */
	{ "%n <%a>", FRAME, ALWAYS },
	{ "%n <-", FRAME, ALWAYS },
	{ "%a <-", FRAME, ALWAYS },
	{ ": %n(*) <-", FRAME, ALWAYS },
	{ "| %n(", FRAME, ALWAYS },
	{ "%n() {", FRAME, IF_KNOWN },
	{ "%n();", FRAME, IF_KNOWN },
	/* Any other line */
	{ "%o", FRAME, IF_FRAME_LIKE },
	{ "%c %x", NO_FRAME, ALWAYS },
	{ "%c", FRAME, ALWAYS },
	{}
};

static const struct format joined[] = { { "%z", FRAME, ALWAYS }, {} };

static bool is_known(struct symbol_finder *finder, const struct frame *frame)
{
	match_list found = {};
	bool known;

	find_named(finder, NULL, frame->name, &found);
	if (!found.count)
		find_made_from(finder, NULL, frame->name, &found);
	known = found.count;
	vec_free(&found);
	return known;
}

/* "UTC+2" and "a + 1" are not. */
static bool is_frame_like(const struct frame *frame)
{
	return frame->size ||
	       memmem(frame->start, frame->end - frame->start, "+0x", 3);
}

static bool holds(enum condition condition, struct symbol_finder *finder,
		  const struct log_line *line, const struct frame *frame)
{
	switch (condition) {
	case IF_KNOWN:
		return is_known(finder, frame);
	case IF_UNLOGGED:
		return !line->is_logged;
	case IF_FRAME_LIKE:
		return is_frame_like(frame) || is_known(finder, frame);
	default:
		return true;
	}
}

static bool try_formats(const struct format *format,
			struct symbol_finder *finder,
			const struct log_line *line, const char *at,
			struct frame *frame)
{
	struct pattern_scan scan = { finder->verdict, line->message, at, frame,
				     0 };

	for (; format->pattern; format++)
		if (match_pattern(&scan, format->pattern) &&
		    holds(format->condition, finder, line, frame)) {
			frame->kind = format->kind;
			return true;
		}
	return false;
}

static void search(const struct format *formats, struct symbol_finder *finder,
		   const struct log_line *line, const char *from,
		   struct frame *frame)
{
	for (const char *at = from; *at; at = next_token(at))
		if (try_formats(formats, finder, line, at, frame))
			return;
	frame->kind = NO_FRAME;
}

void first_frame(struct symbol_finder *finder, const struct log_line *line,
		 struct frame *frame)
{
	if (!try_formats(at_the_start, finder, line, line->message, frame))
		search(anywhere, finder, line, line->message, frame);
	frame->is_typed = line->is_plain && frame->start == line->message;
}

/* ftrace puts the caller behind "<-", and that is no frame of its own. */
void next_frame(struct symbol_finder *finder, const struct log_line *line,
		struct frame *frame)
{
	if (frame->size && !strstr(frame->end, "<-"))
		search(joined, finder, line, frame->end, frame);
	else
		frame->kind = NO_FRAME;
	frame->is_typed = false;
}
