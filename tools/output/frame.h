/* SPDX-License-Identifier: GPL-2.0-only */
/* What one line of an oops, a backtrace, a trace or a listing says of a place. */
#ifndef OUTPUT_FRAME_H
#define OUTPUT_FRAME_H

#include "output/log_line.h"
#include "output/names.h"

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

#endif
