// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <inttypes.h>

#include "output/frame.h"
#include "util/util.h"

#define LONGEST_LINE 16384
#define FORMS \
	"--at takes ADDRESS, SYMBOL+OFFSET, or the lines of an oops, a backtrace or a trace."

/* How often something happened, and the first frame that it happened to. */
struct tally {
	size_t count;
	size_t line;
	char *frame;
	char *name;
};

struct reader {
	struct places *places;
	struct symbol_finder finder;
	bool is_argument;
	size_t line;
	struct log_line text; /* of that line */
	size_t last_line; /* that had a frame */
	u64 stopped_at; /* the last address that was no caller's */
	size_t frames;
	size_t kernel_frames;
	size_t lines_without_place;
	struct tally doubts[NR_DOUBTS];
	char *other_kernel; /* what the text says of itself, if it does not fit */
	address_list addresses; /* of the last frame */
};

static const struct {
	const char *why_lost; /* for a frame that gets no address */
	const char *remark; /* follows "N frames" */
} wording[NR_DOUBTS] = {
	[MAYBE_MOVED] = { NULL,
			  "with an address outside the named function: the text may be from another boot or build" },
	[MOVED] = { "its address is from another boot or build",
		    "with an address outside the named function: the text is from another boot or build. The answers go by the names" },
	[RESIZED] = { NULL,
		      "with another size than the function has here: the text is from another build, whose offsets mean other instructions" },
	[AMBIGUOUS] = { NULL,
			"with a name that several functions have: each of those is answered" },
	[NO_OFFSET] = { NULL,
			"without an offset: the answer is for the function's first instruction" },
	[UNKNOWN_NAME] = { "no live symbol has that name",
			   "with a name that no live symbol has" },
	[BAD_OFFSET] = { "its offset is not written as 16 or 0x10", NULL },
	[NOT_KERNEL] = { "it is in user space or in generated code", NULL },
};

static char *text_of(const struct frame *frame)
{
	return frame->start ?
		       xasprintf("%.*s", (int)(frame->end - frame->start),
				 frame->start) :
		       xasprintf("0x%" PRIx64, frame->address);
}

static void count_doubt(struct reader *reader, enum doubt doubt,
			const struct frame *frame)
{
	struct tally *tally = &reader->doubts[doubt];

	if (!tally->count++)
		*tally = (struct tally){ 1, reader->line, text_of(frame),
					 xstrdup(frame->name) };
}

/* A bare name in a trace can be of user space, or of a function that was inlined. */
static bool must_be_found(const struct frame *frame, enum doubt doubt)
{
	return doubt != NOT_KERNEL &&
	       (frame->is_typed || frame->has_offset || frame->has_address);
}

/* Only the innermost frame of a stack is where the CPU was. The others are behind a call. */
static bool is_callers(const struct reader *reader, const struct frame *frame)
{
	const struct log_line *line = &reader->text;
	const char *text = line->message;

	if (*text == '#' && isdigit((u8)text[1]))
		return text[1] != '0';
	if (starts_with(text, "lr :"))
		return true;
	if (frame->size)
		return frame->offset &&
		       (starts_with(text, "[<") || frame->start == text);
	if (!reader->last_line || reader->last_line + 1 != reader->line)
		return false;
	return frame->has_address ? line->is_tabbed && !strchr(text, '<') :
				    frame->offset && !frame->is_typed &&
					    frame->start == text;
}

/* arm64 repeats its pc as a trace's first frame, and gdb an address for each inlined function. */
static void add_place(struct reader *reader, const struct frame *frame,
		      u64 address)
{
	bool is_caller = is_callers(reader, frame) &&
			 address != reader->stopped_at;

	if (!is_caller)
		reader->stopped_at = address;
	vec_push(&reader->places->all,
		 (struct place){ .address = address,
				 .is_stale = reader->text.is_stale,
				 .is_caller = is_caller,
				 .required = reader->is_argument });
}

static void add_frame(struct reader *reader, const struct frame *frame)
{
	enum doubt doubt = NO_DOUBT;

	if (frame->kind != OUTER_FRAME || !reader->addresses.count) {
		reader->addresses.count = 0;
		doubt = locate_frame(&reader->finder, frame,
				     &reader->addresses);
	}
	reader->frames++;
	reader->kernel_frames += !frame->has_address ||
				 is_kernel_address(frame->address);
	count_doubt(reader, doubt, frame);
	if (!reader->addresses.count)
		vec_push(&reader->places->all,
			 (struct place){ .lost = text_of(frame),
					 .why_lost = wording[doubt].why_lost,
					 .is_stale = reader->text.is_stale,
					 .required =
						 reader->is_argument ||
						 must_be_found(frame, doubt) });
	vec_for_each(address, &reader->addresses)
		add_place(reader, frame, *address);
	reader->last_line = reader->line;
}

/* An oops names its release behind the taint, and a panic its slide. */
static void check_origin(struct reader *reader, const char *message,
			 const struct frame *frame)
{
	const struct verdict *verdict = reader->finder.verdict;

	if (reader->other_kernel || !verdict->release)
		return;
	if (frame->kind == SLIDE && frame->address != verdict->slide)
		reader->other_kernel = xasprintf(
			"line %zu: the text is from another boot, whose slide was %#" PRIx64
			" and not %#" PRIx64
			". An address without a name means nothing here.",
			reader->line, frame->address, verdict->slide);
	else if (strstr(message, " Comm: ") && strstr(message, " #") &&
		 strcasestr(message, " tainted") &&
		 !strstr(message, verdict->release))
		reader->other_kernel = xasprintf(
			"line %zu: the text is from another build than %s.",
			reader->line, verdict->release);
}

static void read_line(struct reader *reader, char *text)
{
	struct log_line line = unwrap_line(text);
	struct frame frame;

	reader->line++;
	reader->text = line;
	first_frame(&reader->finder, &line, &frame);
	if (frame.kind == NO_FRAME || frame.kind == SLIDE) {
		check_origin(reader, line.message, &frame);
		reader->lines_without_place += text[strspn(text, " \t")] !=
					       '\0';
		return;
	}
	for (; frame.kind != NO_FRAME;
	     next_frame(&reader->finder, &line, &frame))
		add_frame(reader, &frame);
}

/* A lone carriage return ends a line too. */
static void read_lines(struct reader *reader, char *text)
{
	while (*text) {
		char *end = text + strcspn(text, "\r\n"), *next = end;

		next += *next == '\r';
		next += *next == '\n';
		*end = '\0';
		read_line(reader, text);
		text = next;
	}
}

/* A serial console, and a log that a crash cut off, have stray NUL bytes. */
static int read_stream(struct reader *reader, FILE *in)
{
	char line[LONGEST_LINE + 2];
	size_t kept = 0, length = 0;

	for (int c = 0; c != EOF;) {
		c = getc_unlocked(in);
		if (c > 0)
			line[kept++] = c;
		if (c == '\n' || c == EOF) {
			line[kept] = '\0';
			read_lines(reader, line);
			kept = length = 0;
		} else if (++length > LONGEST_LINE) {
			return fail(
				"line %zu of the input is over %d bytes long. " FORMS,
				reader->line + 1, LONGEST_LINE);
		}
	}
	return ferror(in) ?
		       fail("cannot read the input: %m. Pipe text into --at -, or name the places.") :
		       0;
}

static const char *plural(size_t count)
{
	return count == 1 ? "" : "s";
}

static void remark_on_doubt(struct reader *reader, enum doubt doubt)
{
	const struct tally *tally = &reader->doubts[doubt];
	char *hint =
		doubt == UNKNOWN_NAME ?
			suggest_names(reader->finder.verdict, tally->name) :
			xstrdup("");

	vec_push(&reader->places->remarks,
		 xasprintf("%zu frame%s (line %zu has %s'%s') %s.%s",
			   tally->count, plural(tally->count), tally->line,
			   tally->count > 1 ? "the first, " : "", tally->frame,
			   wording[doubt].remark, hint));
	free(hint);
}

static void add_remarks(struct reader *reader)
{
	struct places *places = reader->places;
	size_t strays = reader->doubts[STRAY].count;

	if (reader->lines_without_place)
		vec_push(&places->remarks,
			 xasprintf("%zu line%s held no place.",
				   reader->lines_without_place,
				   plural(reader->lines_without_place)));
	if (reader->other_kernel)
		vec_push(&places->remarks, xstrdup(reader->other_kernel));
	/* Some lie in BPF programs and trampolines, but hardly most. */
	else if (2 * strays > reader->kernel_frames)
		vec_push(
			&places->remarks,
			xasprintf(
				"%zu of %zu frames of the kernel lie outside its image and its modules: the text may be from another boot.",
				strays, reader->kernel_frames));
	for (enum doubt doubt = 0; doubt < NR_DOUBTS; doubt++)
		if (reader->doubts[doubt].count && wording[doubt].remark &&
		    !(doubt == MAYBE_MOVED && reader->doubts[CONFIRMED].count))
			remark_on_doubt(reader, doubt);
}

/* A single mistyped place is a mistake in the command, and gets no report. */
static int check_argument(const struct reader *reader, const char *argument)
{
	const struct tally *unknown = &reader->doubts[UNKNOWN_NAME];
	const char *bad = reader->doubts[BAD_OFFSET].frame;
	char *hint;

	if (!reader->frames)
		return fail("'%s' names no place. " FORMS, argument);
	if (reader->frames == 1 && bad)
		return fail("'%s' is not an offset; write it as 16 or 0x10.",
			    strchr(bad, '+') + 1);
	if (reader->frames > 1 || !unknown->count)
		return 0;
	hint = suggest_names(reader->finder.verdict, unknown->name);
	set_error("'%s' is neither a hex address nor a live symbol.%s " FORMS,
		  unknown->frame, hint);
	free(hint);
	return -1;
}

static int read_argument(struct reader *reader, const char *argument)
{
	char *text = xstrdup(argument);

	read_lines(reader, text);
	free(text);
	return check_argument(reader, argument);
}

static void reader_free(struct reader *reader)
{
	for (enum doubt doubt = 0; doubt < NR_DOUBTS; doubt++) {
		free(reader->doubts[doubt].frame);
		free(reader->doubts[doubt].name);
	}
	free(reader->other_kernel);
	vec_free(&reader->addresses);
	symbol_finder_free(&reader->finder);
}

int read_places(struct places *places, const struct verdict *verdict,
		const char *argument, FILE *in)
{
	struct reader reader = { .places = places,
				 .finder = { .verdict = verdict },
				 .is_argument = strcmp(argument, "-") != 0 };
	int result = reader.is_argument ? read_argument(&reader, argument) :
					  read_stream(&reader, in);

	if (!result && !reader.frames)
		result = fail("the input has %zu line%s, and no place. " FORMS,
			      reader.line, plural(reader.line));
	if (!result)
		add_remarks(&reader);
	reader_free(&reader);
	return result;
}

void places_free(struct places *places)
{
	vec_for_each(place, &places->all)
		free(place->lost);
	vec_for_each(remark, &places->remarks)
		free(*remark);
	vec_free(&places->all);
	vec_free(&places->remarks);
}
