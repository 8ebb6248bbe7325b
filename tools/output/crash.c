// SPDX-License-Identifier: GPL-2.0-only
#include "output/printers.h"
#include "output/terminal.h"
#include "util/util.h"

/* An oops and the panic that it causes follow each other closely. */
#define LONGEST_SILENCE 2.0
#define MOST_LINES_BACK 400

struct crash {
	char *message; /* NULL if the log has none */
	struct places fault, trace;
	answer_list faulting, frames;
};

/* Each line of the log starts with its time in brackets, and ends with a newline. */
static char *message_of(const char *line)
{
	const char *text = strchr(line, ']') + strlen("] ");

	return xasprintf("%.*s", (int)strcspn(text, "\n"), text);
}

static const char *next_line(const char *line)
{
	return strchr(line, '\n') + 1;
}

static bool has_any(const char *line, const char *const *words)
{
	size_t length = strcspn(line, "\n");

	while (*words && !memmem(line, length, *words, strlen(*words)))
		words++;
	return *words;
}

/* The first line of the last report of trouble, or NULL. */
static const char *find_report(const char *log)
{
	static const char *const openings[] = { "] Kernel panic - ",
						" BUG: ",
						"] kernel BUG at ",
						"] Unable to handle kernel ",
						"] Oops",
						"] Internal error: ",
						" [#1]",
						NULL };
	const char *start = NULL;
	size_t distance = 0;
	double last_time = 0;
	bool is_over = true;

	for (const char *line = log; *line; line = next_line(line)) {
		double time = strtod(line + 1, NULL);

		is_over |= time - last_time > LONGEST_SILENCE ||
			   ++distance > MOST_LINES_BACK;
		last_time = time;
		if (is_over && has_any(line, openings)) {
			start = line;
			distance = 0;
			is_over = false;
		}
	}
	return start;
}

static const char *find_line(const char *line, const char *const *words)
{
	while (*line && !has_any(line, words))
		line = next_line(line);
	return line;
}

static answer_list answer_lines(const struct verdict *verdict,
				struct places *places, const char *start,
				const char *end)
{
	FILE *text = start < end ? fmemopen((char *)start, end - start, "r") :
				   NULL;

	if (text) {
		read_places(places, verdict, "-", text);
		fclose(text);
	}
	return answers_for(verdict, places);
}

/* A plain panic has a backtrace, but no registers before it. */
static struct crash read_crash(const struct verdict *verdict)
{
	static const char *const counters[] = { "] RIP: 0010:", "] pc : ",
						NULL };
	static const char *const traces[] = { "] Call Trace:", "] Call trace:",
					      NULL };
	static const char *const ends[] = { "] ---[ end",
					    "] Kernel Offset",
					    "] Modules linked in",
					    "] Kernel panic - ",
					    "] RIP: 0033:",
					    "] Code: ",
					    NULL };
	const char *start = verdict->log ? find_report(verdict->log) : NULL;
	const char *trace, *counter;
	struct crash crash = {};

	if (!start)
		return crash;
	trace = find_line(start, traces);
	counter = find_line(start, counters);
	crash.message = message_of(start);
	if (counter < trace)
		crash.faulting = answer_lines(verdict, &crash.fault, counter,
					      next_line(counter));
	crash.frames = answer_lines(verdict, &crash.trace, trace,
				    find_line(trace, ends));
	return crash;
}

static void crash_free(struct crash *crash)
{
	free(crash->message);
	vec_free(&crash->faulting);
	vec_free(&crash->frames);
	places_free(&crash->fault);
	places_free(&crash->trace);
}

/* A frame with a question mark is only a stale word on the stack. */
static void print_backtrace(FILE *out, const struct report *report,
			    const answer_list *frames)
{
	size_t count = 0, modified = 0, unchecked = 0;

	vec_for_each(frame, frames) {
		if (frame->place->is_stale)
			continue;
		count++;
		modified += frame->site != NULL;
		unchecked += !frame->site && !frame->object;
	}
	print_line(
		out, report, PLAIN,
		"crash: places in its backtrace: %zu, with %zu modified and %zu not checked%s",
		count, modified, unchecked, modified + unchecked ? ":" : ".");
	vec_for_each(frame, frames)
		if (!frame->place->is_stale && (frame->site || !frame->object))
			print_answer(out, report, frame);
}

void print_crash(FILE *out, const struct report *report)
{
	const struct verdict *verdict = report->verdict;
	struct crash crash;

	if (!verdict->has_crashed)
		return;
	crash = read_crash(verdict);
	if (crash.message)
		print_line(out, report, RED, "crash: %s", crash.message);
	else
		print_line(out, report, RED,
			   "crash: the kernel has panicked, but %s.",
			   verdict->why_no_log ?: "its log does not say why");
	vec_for_each(answer, &crash.faulting) {
		print_line(out, report, PLAIN,
			   "crash: the faulting instruction %s:",
			   answer->site	  ? "was modified" :
			   answer->object ? "was not modified" :
					    "was not checked");
		print_answer(out, report, answer);
	}
	if (crash.message)
		print_backtrace(out, report, &crash.frames);
	crash_free(&crash);
}

static json_object *answer_records(const struct report *report,
				   const answer_list *answers)
{
	json_object *records = json_object_new_array();

	vec_for_each(answer, answers)
		json_object_array_add(records, answer_record(report, answer));
	return records;
}

void json_set_crash(json_object *head, const struct report *report)
{
	json_object *record;
	struct crash crash;

	if (!report->verdict->has_crashed)
		return;
	crash = read_crash(report->verdict);
	record = json_object_new_object();
	json_set_text(record, "message", crash.message);
	json_object_object_add(record, "faulting",
			       answer_records(report, &crash.faulting));
	json_object_object_add(record, "backtrace",
			       answer_records(report, &crash.frames));
	json_object_object_add(head, "crash", record);
	crash_free(&crash);
}

void print_context(FILE *out, const struct report *report)
{
	const char *taint = report->verdict->kernel_taint,
		   *module = report->verdict->last_unloaded;

	if (taint)
		print_line(out, report, PLAIN,
			   "context: the kernel is %s%s%s%s%s",
			   *taint ? "tainted " : "not tainted", taint,
			   module ? "; the last module unloaded: " : "",
			   module ?: "", module && !*module ? "none" : "");
}

int print_log(FILE *out, const struct verdict *verdict)
{
	if (!verdict->log)
		return fail("cannot print the log: %s.", verdict->why_no_log);
	for (const char *line = verdict->log; *line; line = next_line(line)) {
		char *text = xasprintf("%.*s", (int)strcspn(line, "\n"), line);

		/* A tab is harmless, and the log has some. */
		for (char *rest = text; rest; fputc(rest ? '\t' : '\n', out))
			print_escaped(out, strsep(&rest, "\t"));
		free(text);
	}
	return 0;
}
