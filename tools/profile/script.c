// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <linux/perf_event.h>

#include "profile/script.h"
#include "util/table.h"
#include "util/util.h"

#define COMM_WIDTH 16
/* Eight times what perf keeps by default. Outer frames beyond it are dropped. */
#define DEEPEST_STACK 1024
#define RECORD "PERF_RECORD_"

enum pending {
	NOTHING,
	SAMPLE,
	POKE,
};

/* A record can go on over more lines, so it is passed on when the next begins. */
struct reader {
	const struct recorded_events *events;
	const struct script_visitor *visitor;
	void *context;
	enum pending pending;
	struct script_sample sample;
	struct script_poke poke;
	char comm[COMM_WIDTH + 1];
	struct item_table names;
};

static char *skip_spaces(char *text)
{
	while (*text == ' ')
		text++;
	return text;
}

/* Twice as quick as strtoull(), which would be most of our time. */
static bool take_number(char **text, unsigned int base, u64 *number)
{
	char *first = skip_spaces(*text), *at = first;

	for (*number = 0;; at++) {
		unsigned int digit = *at >= 'a' ? *at - 'a' + 10U :
				     *at <= '9' ? *at - (unsigned int)'0' :
						  base;

		if (digit >= base)
			break;
		*number = *number * base + digit;
	}
	*text = at;
	return at > first;
}

/* The number behind @label, which comes later in the line. */
static bool take_field(char **text, const char *label, unsigned int base,
		       u64 *number)
{
	char *at = strstr(*text, label);

	if (!at)
		return false;
	*text = at + strlen(label);
	return take_number(text, base, number);
}

static void flush(struct reader *reader)
{
	if (reader->pending == SAMPLE)
		reader->visitor->sample(reader->context, &reader->sample);
	if (reader->pending == POKE)
		reader->visitor->poke(reader->context, &reader->poke);
	reader->pending = NOTHING;
}

/* perf tests the bits of the mode one by one, so a guest's kernel reads "KG". */
static char *take_mode(char *text, enum cpu_mode *mode)
{
	size_t length = strcspn(text, " ");

	*mode = length != 1  ? ELSEWHERE :
		*text == 'K' ? IN_KERNEL :
		*text == 'U' ? IN_USER :
			       ELSEWHERE;
	return strspn(text, "KUHGgMESp") == length ? text + length : text;
}

static char *take_time(char *text, u64 *time)
{
	char *at = text;
	u64 seconds, microseconds;

	if (!take_number(&at, 10, &seconds) || *at++ != '.' ||
	    !take_number(&at, 10, &microseconds) || *at++ != ':')
		return text;
	*time = seconds * 1000000 + microseconds;
	return at;
}

/* Returns what follows the tid, the mode and the time, or NULL. */
static char *take_head(char *text, struct script_head *head)
{
	bool is_negative = *text == '-';
	u64 tid;

	text += is_negative;
	if (!take_number(&text, 10, &tid) || *text != ' ')
		return NULL;
	*head = (struct script_head){ .tid = is_negative ? -1 : (int)tid };
	text = take_mode(skip_spaces(text), &head->mode);
	return skip_spaces(take_time(text, &head->time));
}

static struct recorded_event *take_event(const struct reader *reader,
					 char **text)
{
	char *at = skip_spaces(*text);

	vec_for_each(event, &reader->events->all) {
		size_t length = strlen(event->name);

		if (!strncmp(at, event->name, length) && at[length] == ':' &&
		    (at[length + 1] == ' ' || !at[length + 1])) {
			*text = at + length + 1;
			return event;
		}
	}
	return NULL;
}

/* From "SYMBOL (FILE)". A frame without a symbol goes by its file. */
static const char *frame_name(struct reader *reader, char *text)
{
	char *file = NULL;

	for (char *at = text; (at = strstr(at, " (")); at++)
		if (at[2] == '/' || at[2] == '[')
			file = at;
	if (!file)
		return table_text(&reader->names, text);
	*file = '\0';
	if (!strcmp(text, "[unknown]") && file[2] == '/') {
		text = strrchr(file + 2, '/');
		text[0] = '[';
		text[strlen(text) - 1] = ']';
	}
	return table_text(&reader->names, text);
}

static bool add_frame(struct reader *reader, char *text)
{
	struct script_frame frame = { .name = "" };

	if (!take_number(&text, 16, &frame.address))
		return !*text;
	text = skip_spaces(text);
	if (*text)
		frame.name = frame_name(reader, text);
	if (reader->sample.frames.count < DEEPEST_STACK)
		vec_push(&reader->sample.frames, frame);
	return true;
}

static bool begin_poke(struct reader *reader, char *text,
		       struct script_head head)
{
	reader->poke.head = head;
	reader->poke.old.count = reader->poke.new.count = 0;
	reader->pending = POKE;
	return take_number(&text, 16, &reader->poke.address);
}

static bool add_poked_bytes(struct reader *reader, char *text)
{
	bool is_old = starts_with(text, "Old bytes:");
	u64 byte;

	if (!is_old && !starts_with(text, "New bytes:"))
		return false;
	for (text = strchr(text, ':') + 1; take_number(&text, 16, &byte);)
		vec_push(is_old ? &reader->poke.old : &reader->poke.new, byte);
	return true;
}

static bool read_symbol(struct reader *reader, char *text)
{
	struct script_symbol symbol;
	u64 size, flags;

	if (!take_field(&text, " addr ", 16, &symbol.address) ||
	    !take_field(&text, " len ", 10, &size) ||
	    !take_field(&text, " flags 0x", 16, &flags) ||
	    !starts_with(text, " name "))
		return false;
	symbol.size = size;
	symbol.is_gone = flags & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER;
	symbol.name = text + strlen(" name ");
	reader->visitor->symbol(reader->context, &symbol);
	return true;
}

static bool read_other_record(struct reader *reader, char *text,
			      struct script_head head)
{
	u64 lost;

	if (starts_with(text, "TEXT_POKE"))
		return begin_poke(reader, text + strlen("TEXT_POKE"), head);
	if (starts_with(text, "KSYMBOL"))
		return read_symbol(reader, text);
	if (starts_with(text, "LOST ") &&
	    take_field(&text, " lost ", 10, &lost))
		reader->visitor->loss(reader->context, lost);
	return true;
}

static void keep_comm(struct reader *reader, char *line, const char *end)
{
	const char *start = skip_spaces(line);
	size_t length = start < end ? min_u64(end - start, COMM_WIDTH) : 0;

	while (length && start[length - 1] == ' ')
		length--;
	memcpy(reader->comm, start, length);
	reader->comm[length] = '\0';
}

/* @text is where the tid may be. Returns 1 if it is not, and else 0 or -1. */
static int read_record_at(struct reader *reader, char *line, char *text)
{
	struct recorded_event *event = NULL;
	struct script_head head;
	char *rest = take_head(text, &head);
	u64 period = 0;

	if (!rest || (!starts_with(rest, RECORD) &&
		      (!take_number(&rest, 10, &period) ||
		       !(event = take_event(reader, &rest)))))
		return 1;
	flush(reader);
	keep_comm(reader, line, text);
	head.comm = reader->comm;
	if (!event)
		return read_other_record(reader, rest + strlen(RECORD), head) ?
			       0 :
			       -1;
	reader->sample.head = head;
	reader->sample.event = event;
	reader->sample.period = period;
	reader->sample.frames.count = 0;
	reader->pending = SAMPLE;
	return add_frame(reader, rest) ? 0 : -1;
}

/* A command's name can hold spaces and digits, so each word in turn may be the tid. */
static int read_record(struct reader *reader, char *line)
{
	int result = 1;

	for (char *at = line; result > 0 && *at; at++)
		if ((isdigit((u8)*at) || *at == '-') &&
		    (at == line || at[-1] == ' '))
			result = read_record_at(reader, line, at);
	return result;
}

static bool read_line(struct reader *reader, char *line, size_t length)
{
	int result;

	if (*line == '\t' && length > COMM_WIDTH && reader->pending == SAMPLE &&
	    strspn(line + 1, " 0123456789abcdef") >= COMM_WIDTH)
		return add_frame(reader, line + 1);
	if (reader->pending == POKE && length > COMM_WIDTH &&
	    add_poked_bytes(reader, skip_spaces(line)))
		return true;
	result = read_record(reader, line);
	/* A newline in a command's name leaves the start of that on a line of its own. */
	return !result || (result > 0 && length <= COMM_WIDTH);
}

int read_script(FILE *script, const struct recorded_events *events,
		const struct script_visitor *visitor, void *context)
{
	struct reader reader = { .events = events,
				 .visitor = visitor,
				 .context = context };
	char *line = NULL;
	size_t room = 0;
	int result = 0;

	for (ssize_t length;
	     !result && (length = getline(&line, &room, script)) > 0;) {
		if (line[length - 1] == '\n')
			line[--length] = '\0';
		if (!read_line(&reader, line, length))
			result = fail(
				"perf script printed a line that this program does not understand: \"%.200s\"",
				line);
	}
	if (!result)
		flush(&reader);
	free(line);
	vec_free(&reader.sample.frames);
	vec_free(&reader.poke.old);
	vec_free(&reader.poke.new);
	table_free(&reader.names);
	return result;
}
