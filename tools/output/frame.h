/* SPDX-License-Identifier: GPL-2.0-only */
/* What one line of an oops, a backtrace, a trace or a listing says of a place. */
#ifndef OUTPUT_FRAME_H
#define OUTPUT_FRAME_H

#include <stdbool.h>
#include <stdio.h>

#include "output/names.h"
#include "replay/verdict.h"

/* log_line.c: Takes off what a log, a terminal or a mail has added to a line. */

struct log_line {
	const char *message;
	bool is_logged; /* it had the prefix of dmesg, syslog or the journal */
	bool is_plain; /* it had nothing in front, not even a blank */
	bool is_tabbed; /* as perf indents a call chain */
	bool is_stale; /* "? ": the unwinder only found this address on the stack */
};

/* Changes @text, into which the message points. */
struct log_line unwrap_line(char *text);

/* frame.c */

#define LONGEST_SYMBOL 1024
#define LONGEST_MODULE 256

enum frame_kind {
	NO_FRAME,
	FRAME,
	/* The name may be that of a function that was inlined at the address. */
	INLINED_FRAME,
	/* gdb's frame that the one before was inlined into, at the same address. */
	OUTER_FRAME,
	USER_FRAME,
	/* No frame: the address is the KASLR slide of the text's boot. */
	SLIDE,
};

struct frame {
	enum frame_kind kind;
	bool has_address;
	bool has_offset;
	bool bad_offset; /* what follows the "+" is no number */
	bool is_typed; /* the line is the place alone, as a person writes it */
	u64 address;
	u64 offset;
	u64 size; /* the function's, or 0 */
	const char *start; /* of the name with all its parts, in the line */
	const char *end;
	char module[LONGEST_MODULE]; /* either can be empty */
	char name[LONGEST_SYMBOL];
};

/* Both set @frame->kind. The second is for lines that have been joined into one. */
void first_frame(struct symbol_finder *finder, const struct log_line *line,
		 struct frame *frame);
void next_frame(struct symbol_finder *finder, const struct log_line *line,
		struct frame *frame);

/*
 * frame_pattern.c
 *
 * The patterns in which frame.c describes lines. They are not regular expressions,
 * because some parts depend on the kernel at hand.
 *
 * These hex numbers, with "0x" or without, become the frame's address:
 *   %h  any                 %w  one of four digits or more
 *   %c  one in live code    %a  one in live code, or too long to be anything else
 * These become its name, with what it has of MODULE:NAME+OFFSET/SIZE [MODULE]:
 *   %n  any                 %o  one with an offset
 *   %z  one with a size     %y  one that can hold any character but a blank
 * These are skipped:
 *   %x  a long hex number   %b  a byte in hex         %d  a short decimal number
 *   %r  a register's name   %p  that of one which points to an instruction
 *   %t  a time, in seconds with a fraction            %f  FILE.SUFFIX:LINE
 * A space is any number of blanks, "*" any text, and "$" the end of the line or a
 * comment. Any other character stands for itself.
 */

struct pattern_scan {
	const struct verdict *verdict;
	const char *line;
	const char *start;
	struct frame *frame; /* filled in by a match */
	u32 absent; /* a bit for each letter whose part is not at the start */
};

bool match_pattern(struct pattern_scan *scan, const char *pattern);
/* Skips one word or one other character, and the blanks behind it. */
const char *next_token(const char *at);

bool is_compared_code(const struct verdict *verdict, u64 address);

/* locate.c: Where a frame lies in the kernel at hand, which need not be the one that printed it. */

/* What the user should know about how a frame was read. */
enum doubt {
	NO_DOUBT,
	CONFIRMED, /* it has a name and an address, which agree */
	MAYBE_MOVED, /* they disagree, as they do for an inlined function */
	MOVED,
	RESIZED,
	AMBIGUOUS,
	NO_OFFSET,
	UNKNOWN_NAME,
	BAD_OFFSET,
	NOT_KERNEL, /* user space, or generated code */
	STRAY, /* a kernel address without a name, in no object */
	NR_DOUBTS,
};

typedef VEC(u64) address_list;

/* Adds one address, or none, or one for each of several functions of one name. */
enum doubt locate_frame(struct symbol_finder *finder, const struct frame *frame,
			address_list *addresses);

static inline bool is_kernel_address(u64 address)
{
	return address >> 63;
}

/* place.c: The arguments and the input of --at, as addresses of the kernel at hand. */

struct place {
	u64 address;
	/* For a frame that leads to no address: its text, and why; else NULL. */
	char *lost;
	const char *why_lost;
	bool is_stale; /* the trace has a "?" before it */
	bool is_caller; /* its address is a return address */
	bool required; /* the check cannot pass unless it was compared */
};

struct places {
	VEC(struct place) all; /* in the order asked */
	VEC(char *) remarks; /* for standard error */
};

/* Adds the places in @argument, or for "-" in @in. Fails if there is none. */
int read_places(struct places *places, const struct verdict *verdict,
		const char *argument, FILE *in);
void places_free(struct places *places);

#endif
